# Historical spelling: nine corpora of word pairs, by dataset.language
defaults:
  - files

_target_: deeplo.datasets.historical.Historical
