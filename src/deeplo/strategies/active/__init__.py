"""Active learning: choosing which examples to have labelled."""
