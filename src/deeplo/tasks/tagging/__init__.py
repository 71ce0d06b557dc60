"""Tasks with one tag for each word."""
