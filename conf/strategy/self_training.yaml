# Train again, in rounds, on the model's own surest labels for unlabelled text
defaults:
  - /strategy@inner: supervised
  - _self_

_target_: deeplo.strategies.semi_supervised.self_training.SelfTraining
rounds: ${default:}  # at most
patience: ${default:}  # rounds without a gain on dev
pool_size: null  # use a random part of the pool, in the unit of dataset.size
fraction: ${default:}  # of the pool in the first round, and of the rest in each later one
