"""Treebanks: lemmas, tags, features and dependency trees, learnt together."""
