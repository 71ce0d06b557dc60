# @package _global_
# A test of memory: repeat symbols after a long wait; scored by cross-entropy
defaults:
  - override /model: rnn

task:
  _target_: deeplo.tasks.tagging.copying.Copying
  unit: ${default:}  # or tokens: what dataset.size counts
