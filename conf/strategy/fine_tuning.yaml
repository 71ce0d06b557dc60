# Go on training the given word vectors, by skip-gram on your own text
defaults:
  - /strategy@inner: supervised
  - _self_

_target_: deeplo.strategies.vectors.fine_tuning.FineTuning
window: ${default:}  # words on each side
batch_size: ${default:}  # in words, each with its contexts
epochs: ${default:}  # passes over the text
learning_rate: ${default:}  # of skip-gram's updates
texts: null  # tune on only this many unlabelled texts, drawn at random
