"""Predicting the next word, character or icon."""
