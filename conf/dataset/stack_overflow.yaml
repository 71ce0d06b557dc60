# Titles of programming questions, with 20 tags
defaults:
  - files

_target_: deeplo.datasets.short_texts.StackOverflow
