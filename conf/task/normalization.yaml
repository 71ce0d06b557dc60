# @package _global_
# A word for each word: modern spelling, a lemma or a transliteration
defaults:
  - override /model: rewrite

task:
  _target_: deeplo.tasks.normalization.task.Normalization
