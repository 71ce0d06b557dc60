# English Wikipedia, with distant labels
defaults:
  - files

_target_: deeplo.corpora.tagging.wikigold.WikiGold
