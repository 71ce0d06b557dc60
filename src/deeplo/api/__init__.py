"""Using deeplo from Python."""
