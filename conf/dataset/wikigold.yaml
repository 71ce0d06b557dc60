# English Wikipedia
defaults:
  - files

_target_: deeplo.datasets.wikigold.WikiGold
