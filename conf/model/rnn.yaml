# One recurrent layer over symbols or numbers, for comparing layers as in Miceli Barone 2018
_target_: deeplo.models.tagging.rnn.Rnn
hidden_size: 128  # units of each recurrent layer
recurrence: null  # GRUs or low-rank matrices; see docs/low-rank.md
schedule:
  batch_size: 20
  optimizer: rmsprop
  learning_rate: 0.001
  max_epochs: 20
  patience: 5
trainer: ${trainer}
