# Put vectors learnt from your text beside the generic word vectors
defaults:
  - /strategy@inner: supervised
  - /embeddings@domain: lsa  # or word2vec, or any other source
  - _self_

_target_: deeplo.strategies.vectors.concatenate.Concatenate
dimension: null  # reduce to this many by SVD
alpha: ${default:}  # the weight of the domain vectors; from a list, one value is chosen on the training labels
