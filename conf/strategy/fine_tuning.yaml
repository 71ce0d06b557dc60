# Go on training the given word vectors, by skip-gram on your own text
defaults:
  - /strategy@inner: supervised
  - _self_

_target_: deeplo.strategies.vectors.fine_tuning.FineTuning
window: 5  # words on each side
batch_size: 100  # in words, each with its contexts
epochs: 10  # passes over the text
learning_rate: 0.001  # of skip-gram's updates
texts: null  # tune on only this many unlabelled texts, drawn at random
