# Yahoo! Answers on 10 topics, from your own copy in dataset.folder
defaults:
  - files

_target_: deeplo.corpora.classification.short_texts.Yahoo
folder: null  # your copy
