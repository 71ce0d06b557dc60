# @package _global_
# Interlinear glossing: the morphemes of each word, and a gloss for each
defaults:
  - override /model: glosser

task:
  _target_: deeplo.tasks.glossing.task.Glossing
  segmented: null  # whether scored sentences keep their morphemes as input; by default they do, unless your unglossed words have none
  morpheme_tier: null  # the marker, header or writing system of the morphemes, if it is not a familiar one
  translation_tier: null  # likewise for the free translation
