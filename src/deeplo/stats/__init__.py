"""Intervals, tests and verdicts for the differences between runs."""
