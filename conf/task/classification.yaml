# @package _global_
# A label for each text, scored by macro F1
defaults:
  - override /model: tfidf

task:
  _target_: deeplo.tasks.classification.task.Classification
  positive: null  # the class of positive_f1, auc and average_precision; guessed where there are two
  primary: ${default:}  # or accuracy: what verdicts and stopping go by
