# Learn to correct the noisy labels, and train on the corrections
_target_: deeplo.strategies.noisy.label_cleaning.LabelCleaning
model: ${model}
projection_size: ${default:}  # units to which the cleaning network reduces a word's features
noisy_factor: ${default:}  # each epoch's sample of noisy data, as a multiple of the clean data
noisy_size: null  # in the unit of dataset.size; by default all, unless the model is slow
