# A control: train with each picture given to another sentence
defaults:
  - /strategy@inner: supervised
  - _self_

_target_: deeplo.strategies.shuffled_images.ShuffledImages
