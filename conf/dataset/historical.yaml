# Historical spelling: nine corpora of word pairs, by dataset.language
defaults:
  - files

_target_: deeplo.corpora.normalization.historical.Historical
