# 1,000 sentences of film reviews, positive or negative
defaults:
  - files

_target_: deeplo.corpora.pinned.PinnedCorpus
origin:
  task: classification
  repository: microsoft/ML-Server-Python-Samples
  train: microsoftml/202/data/sentiment_analysis/imdb_labelled.txt
