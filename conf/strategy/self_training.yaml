# Train again, in rounds, on the model's own surest labels for unlabelled text
defaults:
  - /strategy@inner: supervised
  - _self_

_target_: deeplo.strategies.semi_supervised.self_training.SelfTraining
rounds: 5  # at most
patience: 2  # rounds without a gain on dev
pool_size: null  # use a random part of the pool, in the unit of dataset.size
fraction: 0.75  # of the pool in the first round, and of the rest in each later one
