# Two models label unlabelled text for each other, and for the main one
defaults:
  - /strategy@inner: supervised
  - /model@first: tfidf_words
  - /model@second: tfidf_characters
  - _self_

_target_: deeplo.strategies.semi_supervised.self_training.CoTraining
rounds: ${default:}  # at most
patience: ${default:}  # rounds without a gain on dev
pool_size: null  # use a random part of the pool, in the unit of dataset.size
fraction: ${default:}  # of the pool in the first round, and of the rest in each later one
