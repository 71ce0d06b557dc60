"""Models that tag words."""
