# A GloVe, word2vec or fastText file, by embeddings.path
_target_: deeplo.vectors.pretrained.file.VectorFile
path: ???  # text or binary, and perhaps compressed
