# No word vectors
{}
