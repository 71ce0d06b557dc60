"""Interlinear glossing: candidate analyses of each word, and a log-linear choice among them."""
