# News in Amharic, from MasakhaNER
defaults:
  - files

_target_: deeplo.corpora.pinned.PinnedCorpus
origin:
  task: ner
  repository: masakhane-io/masakhane-ner
  train: data/amh/train.txt
  dev: data/amh/dev.txt
  test: data/amh/test.txt
