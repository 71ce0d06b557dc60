# Universal Dependencies: 40 treebanks, by dataset.language
defaults:
  - files

_target_: deeplo.corpora.tagging.ud.Treebank
stand_in: ${default:}  # false downloads the large train files too
