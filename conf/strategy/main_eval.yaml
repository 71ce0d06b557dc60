# A second model, which may see feedback, picks the labels to trust in unlabelled text
defaults:
  - /strategy@inner: supervised
  - _self_

_target_: deeplo.strategies.semi_supervised.main_eval.MainEval
rounds: ${default:}  # at most
patience: ${default:}  # rounds without a gain on dev
pool_size: null  # use a random part of the pool, in the unit of dataset.size
error_rate: ${default:}  # the share of accepted labels that may be wrong
variant: ${default:}  # or paper: Algorithms 1 and 2 as printed
