# Adapt generic word vectors to your text, by CCA with vectors learnt from it
defaults:
  - /strategy@inner: supervised
  - /embeddings@domain: lsa  # or word2vec, or any other source
  - _self_

_target_: deeplo.strategies.vectors.cca.Cca
kernel: gaussian  # or linear
dimension: [25, 50, 100, 200, 300]  # of the shared space; from a list, one value is chosen on the training labels
regularization: [0.001, 0.01, 1.0]  # of the covariances; a list likewise
alpha: 0.5  # the share of the domain vectors; or variance, the share that packs each class most tightly
landmarks: 1000  # the Gaussian kernel is exact up to this many words, and of this rank beyond
