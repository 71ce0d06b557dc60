# Make up inputs for text in the language of the labels, with a reverse model, and train on those pairs
defaults:
  - /strategy@inner: supervised
  - /model@reverse: phrase_based
  - _self_

_target_: deeplo.strategies.semi_supervised.back_translation.BackTranslation
real: ${default:}  # also train on the real pairs: train, and dataset.parallel
size: null  # use only this many sentences, or distinct words, of dataset.target_text
