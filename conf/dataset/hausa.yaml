# News in Hausa, with distant labels
defaults:
  - files

_target_: deeplo.corpora.tagging.distant.DistantCorpus
origin:
  task: ner
  repository: uds-lsv/transfer-distant-transformer-african
  train: data/hausa_ner/train_clean.tsv
  dev: data/hausa_ner/dev.tsv
  test: data/hausa_ner/test.tsv
relabelled: data/hausa_ner/train_clean_noisy_labels.tsv
further: data/hausa_ner/train_noisy.tsv
