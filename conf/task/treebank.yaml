# @package _global_
# Lemmas, tags, features and dependency trees together, as in CoNLL-U
defaults:
  - override /model: parser

task:
  _target_: deeplo.tasks.treebank.task.Treebank
  unit: ${default:}  # or examples: what dataset.size and the size of a batch count
