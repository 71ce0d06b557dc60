"""Generated data, which needs no download."""
