"""Strategies that adapt word vectors."""
