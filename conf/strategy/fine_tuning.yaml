# Go on training the given word vectors, by skip-gram on your own text
defaults:
  - /strategy@inner: supervised
  - _self_

_target_: deeplo.strategies.fine_tuning.FineTuning
window: 5
batch_size: 100  # in words, each with its contexts
epochs: 10
learning_rate: 0.001
texts: null  # tune on only this many unlabelled texts, drawn at random
