"""Where examples come from, and how a run draws from them."""
