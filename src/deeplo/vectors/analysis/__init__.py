"""Comparing tables of word vectors with each other and with labels."""
