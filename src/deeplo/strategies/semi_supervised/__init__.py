"""Strategies that learn from unlabelled text."""
