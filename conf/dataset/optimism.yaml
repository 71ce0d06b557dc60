# 3,257 tweets, of which 9% show optimism
defaults:
  - files

_target_: deeplo.corpora.classification.optimism.Optimism
