# @package _global_
# The next word or character of a text, scored by perplexity
defaults:
  - override /model: ngram

task:
  _target_: deeplo.tasks.language_modelling.task.LanguageModelling
  by: ${default:}  # or character
  min_count: ${default:}  # rarer items of the training text are unknown
  vocabulary_size: ${default:}  # and so are all but this many of the commonest; null for no limit
