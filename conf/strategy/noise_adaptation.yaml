# The noise layer, on the noisy labels alone
_target_: deeplo.strategies.noisy.noise_layer.NoiseAdaptation
model: ${model}
noisy_size: null  # in the unit of dataset.size; by default all, unless the model is slow
