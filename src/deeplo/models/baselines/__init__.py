"""Models that every other has to beat."""
