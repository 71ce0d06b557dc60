# @package _global_
# Any number of labels for each text, scored by micro F1
defaults:
  - override /model: tfidf

task:
  _target_: deeplo.tasks.classification.multilabel.MultiLabel
  primary: ${default:}  # or macro_f1: what verdicts go by, and what the thresholds are chosen for
