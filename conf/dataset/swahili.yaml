# News in Swahili, from MasakhaNER
defaults:
  - files

_target_: deeplo.corpora.pinned.PinnedCorpus
origin:
  task: ner
  repository: masakhane-io/masakhane-ner
  train: data/swa/train.txt
  dev: data/swa/dev.txt
  test: data/swa/test.txt
