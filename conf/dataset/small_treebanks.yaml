# Five small treebanks of Universal Dependencies 2.5, by dataset.language
defaults:
  - files

_target_: deeplo.corpora.tagging.small_treebanks.SmallTreebanks
language: ${default:}  # or buryat, kurmanji, lithuanian or tamil
