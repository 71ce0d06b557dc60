# Applies to every network. A null is left to the model's own schedule.
_target_: deeplo.training.settings.TrainerSettings
batch_size: null  # examples in an update
optimizer: null  # adam, rmsprop, adadelta or sgd; another than the model's starts at a rate of 0.001, 0.001, 1 or 0.1
learning_rate: null  # of the optimizer
min_epochs: null  # before training may stop early
max_epochs: null  # passes over the training examples, at most
patience: null  # checks on the stopping examples without a gain
check_val_every_n_epoch: ${default:}  # how often the stopping examples are scored
limit_train_batches: null  # end each epoch after this many updates
gradient_clip_val: null  # the largest gradient
gradient_clip_algorithm: ${default:}  # or value, for each component alone
rmsprop_epsilon: ${default:}  # added to the root mean square of a gradient
skip_nan_steps: ${default:}  # leave out an update whose gradient is not finite, and go on
accelerator: ${default:}  # a CUDA GPU if there is one, else the CPU
precision: ${default:}  # or, for faster updates, bf16-mixed, or 16-mixed on a GPU
threads: ${default:}  # fixed, so that a run gives the same result alone and in a sweep
