"""Word vectors that others have trained."""
