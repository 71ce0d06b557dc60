# News in Yorùbá, with distant labels
defaults:
  - files

_target_: deeplo.corpora.tagging.distant.DistantCorpus
origin:
  task: ner
  repository: uds-lsv/transfer-distant-transformer-african
  train: data/yoruba_ner/train_clean.tsv
  dev: data/yoruba_ner/dev.tsv
  test: data/yoruba_ner/test.tsv
relabelled: data/yoruba_ner/train_clean_noisy_labels.tsv
further: data/yoruba_ner/train_noisy.tsv
