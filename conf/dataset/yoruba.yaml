# News in Yorùbá
defaults:
  - files

_target_: deeplo.datasets.pinned.PinnedCorpus
origin:
  task: ner
  repository: uds-lsv/transfer-distant-transformer-african
  train: data/yoruba_ner/train_clean.tsv
  dev: data/yoruba_ner/dev.tsv
  test: data/yoruba_ner/test.tsv
