# Adapt generic word vectors to your text, by CCA with vectors learnt from it
defaults:
  - /strategy@inner: supervised
  - /embeddings@domain: lsa  # or word2vec, or any other source
  - _self_

_target_: deeplo.strategies.vectors.cca.Cca
kernel: ${default:}  # or linear
dimension: ${default:}  # of the shared space; from a list, one value is chosen on the training labels
regularization: ${default:}  # of the covariances; a list likewise
alpha: ${default:}  # the share of the domain vectors; or variance, the share that packs each class most tightly
landmarks: ${default:}  # the Gaussian kernel is exact up to this many words, and of this rank beyond
