"""Corpora with a class for each text or sequence."""
