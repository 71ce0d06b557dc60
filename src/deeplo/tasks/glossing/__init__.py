"""Interlinear glossing: the morphemes of each word, and a gloss for each morpheme."""
