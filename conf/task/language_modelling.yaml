# @package _global_
# The next word or character of a text, scored by perplexity
defaults:
  - override /model: ngram

task:
  _target_: deeplo.tasks.language_modelling.task.LanguageModelling
  by: word  # or character
  min_count: 2  # rarer items of the training text are unknown
  vocabulary_size: 10000  # and so are all but this many of the commonest; null for no limit
