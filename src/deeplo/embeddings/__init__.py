"""Sources of word vectors."""
