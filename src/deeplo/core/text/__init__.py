"""Splitting texts into words, and finding texts that are nearly the same."""
