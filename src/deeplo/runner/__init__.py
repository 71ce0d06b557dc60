"""Planning runs and carrying them out."""
