"""Compiled loops that make recurrent layers fast on a CPU."""
