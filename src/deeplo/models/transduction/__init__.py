"""Models that rewrite a word as another."""
