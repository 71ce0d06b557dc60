# The model, trained on the labels alone
_target_: deeplo.strategies.supervised.Supervised
model: ${model}
