# Ask for the labels that the model is least sure of, round by round, from the rest of train
defaults:
  - /strategy@inner: supervised
  - _self_

_target_: deeplo.strategies.active.active.Active
rounds: ${default:}  # how often labels are asked for
query_size: ${default:}  # labels a round, in the unit of dataset.size
query: ${default:}  # or least_confidence, breaking_ties, entropy, viterbi, random
length_normalized: ${default:}  # false sums a sentence's doubts, and so favours long ones
retrain: ${default:}  # false continues the last round's weights
auxiliary_query: null  # with strategy/inner=multitask, a query for the other columns
combine: ${default:}  # or random_task
