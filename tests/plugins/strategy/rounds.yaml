# Rounds
defaults:
  - /strategy@inner: supervised
  - _self_

_target_: toy_learners.Rounds
rounds: 2
query_size: 4
