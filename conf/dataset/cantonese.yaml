# Conversations in Cantonese, from the package pycantonese
defaults:
  - files

_target_: deeplo.corpora.tagging.cantonese.Cantonese
