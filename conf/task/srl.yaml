# @package _global_
# The roles of a given predicate, scored by F1 over spans
defaults:
  - override /model: crf

task:
  _target_: deeplo.tasks.srl.task.SemanticRoles
  unit: ${default:}  # or examples: budgets then count predicates
