# Train the pretrained encoder on your raw text first
defaults:
  - /strategy@inner: supervised
  - _self_

_target_: deeplo.strategies.transfer.adapt_encoder.AdaptEncoder
epochs: ${default:}  # passes over the unlabelled text
minutes: ${default:}  # stop sooner if this time is up; null for no limit
learning_rate: ${default:}  # of the optimizer, while the encoder learns the raw text
new_pieces: ${default:}  # at most this many are added for letters that the encoder lacks
