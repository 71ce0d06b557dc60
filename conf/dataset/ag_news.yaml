# 7,600 news items on 4 topics
defaults:
  - files

_target_: deeplo.corpora.classification.short_texts.AgNews
