# 7,600 news items on 4 topics
defaults:
  - files

_target_: deeplo.datasets.short_texts.AgNews
