"""Models that translate sentences."""
