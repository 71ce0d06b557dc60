"""Strategies that learn from the labels of other tasks, languages or domains."""
