# One recurrent layer over symbols or numbers, for comparing layers as in Miceli Barone 2018
_target_: deeplo.models.tagging.rnn.Rnn
hidden_size: ${default:}  # units of each recurrent layer
recurrence: null  # GRUs or low-rank matrices; see docs/low-rank.md
schedule:
  batch_size: ${default:}
  optimizer: ${default:}
  learning_rate: ${default:}
  max_epochs: ${default:}
  patience: ${default:}
trainer: ${trainer}
