"""Corpora with parts of speech, entities or semantic roles."""
