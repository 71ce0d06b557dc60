# Learn from noisy labels through a matrix that models their errors
_target_: deeplo.strategies.noisy.noise_layer.NoiseLayerTraining
model: ${model}
matrix: ${default:}  # how it starts; or identity, or none
noisy_factor: ${default:}  # each epoch's sample of noisy data, as a multiple of the clean data
noisy_size: null  # in the unit of dataset.size; by default all, unless the model is slow
