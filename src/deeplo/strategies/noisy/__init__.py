"""Strategies that learn from unreliable labels."""
