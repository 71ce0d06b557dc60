# EndingVectors
defaults:
  - /strategy@inner: supervised
  - _self_

_target_: toy_learners.EndingVectors
