# @package _global_
# A tag for each word, scored by accuracy
defaults:
  - override /model: crf

task:
  _target_: deeplo.tasks.tagging.pos.PartsOfSpeech
  unit: ${default:}  # or examples: what dataset.size and strategy.query_size count
