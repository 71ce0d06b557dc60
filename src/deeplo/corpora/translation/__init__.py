"""Corpora of sentences with their translations."""
