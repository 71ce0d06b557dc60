# Titles of programming questions, with 20 tags
defaults:
  - files

_target_: deeplo.corpora.classification.short_texts.StackOverflow
