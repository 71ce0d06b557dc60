# News in Hausa
defaults:
  - files

_target_: deeplo.datasets.pinned.PinnedCorpus
origin:
  task: ner
  repository: uds-lsv/transfer-distant-transformer-african
  train: data/hausa_ner/train_clean.tsv
  dev: data/hausa_ner/dev.tsv
  test: data/hausa_ner/test.tsv
