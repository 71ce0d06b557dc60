# Train on the noisy labels, then on the clean ones
defaults:
  - /strategy@inner: supervised
  - _self_

_target_: deeplo.strategies.noisy.noisy_first.NoisyFirst
noisy_size: null  # in the unit of dataset.size; by default all, unless the model is slow
