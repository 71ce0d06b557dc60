# Handwritten digits as sequences of permuted pixels, for model=rnn
defaults:
  - files

_target_: deeplo.corpora.classification.mnist.PermutedMnist
side: ${default:}  # or 14 or 7, for shorter sequences
stand_in: ${default:}  # splits the 10,000 test digits; false downloads the 60,000 others too
