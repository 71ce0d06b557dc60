# @package _global_
# Typed spans of words, scored by F1
defaults:
  - override /model: crf

task:
  _target_: deeplo.tasks.tagging.ner.NamedEntities
  unit: ${default:}  # or examples: what dataset.size and strategy.query_size count
