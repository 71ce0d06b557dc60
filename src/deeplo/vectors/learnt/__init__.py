"""Word vectors that are learnt from raw text."""
