# Train on clean and noisy labels together
defaults:
  - /strategy@inner: supervised
  - _self_

_target_: deeplo.strategies.noisy.mixing.Mixing
clean: ${default:}  # false trains on the noisy labels alone
noisy_size: null  # in the unit of dataset.size; by default all, unless the model is slow
