"""The folder in which finished runs are kept."""
