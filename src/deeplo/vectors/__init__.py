"""Tables of word vectors, which `embeddings=` selects."""
