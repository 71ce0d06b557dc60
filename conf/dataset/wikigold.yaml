# English Wikipedia, with distant labels
defaults:
  - files

_target_: deeplo.datasets.wikigold.WikiGold
