"""Tables of word vectors, as learners receive them and models store them."""
