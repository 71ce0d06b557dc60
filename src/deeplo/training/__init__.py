"""Trains networks on an objective, with Lightning."""
