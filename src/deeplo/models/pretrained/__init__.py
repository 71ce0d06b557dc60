"""Models that are built on a pretrained encoder."""
