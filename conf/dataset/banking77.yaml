# Questions to a bank, with 77 intents
defaults:
  - files

_target_: deeplo.corpora.pinned.PinnedCorpus
origin:
  task: classification
  repository: PolyAI-LDN/task-specific-datasets
  train: banking_data/train.csv
  test: banking_data/test.csv
