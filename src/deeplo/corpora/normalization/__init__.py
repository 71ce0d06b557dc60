"""Corpora of word pairs."""
