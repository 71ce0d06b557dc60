# Requests to a bank, each with any number of 48 intents
defaults:
  - files

_target_: deeplo.corpora.classification.nlupp.NluPlusPlus
split: ${default:}  # 0 to 9: which tenth is trained on; the rest is the test set
