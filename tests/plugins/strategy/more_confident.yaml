# MoreConfident
defaults:
  - /strategy@inner: supervised
  - /model@second: majority
  - _self_

_target_: toy_learners.MoreConfident
