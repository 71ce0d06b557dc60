"""Encoders and heads that networks are built from."""
