# @package _global_
# A test of memory: add two marked numbers of a long sequence; scored by squared error
defaults:
  - override /model: rnn

task:
  _target_: deeplo.tasks.classification.addition.Addition
