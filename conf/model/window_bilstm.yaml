# A BiLSTM over a window of fixed word vectors, as in Hedderich and Klakow 2018
_target_: deeplo.models.tagging.window_bilstm.WindowBilstm
window: ${default:}  # words on each side
hidden_size: ${default:}  # units of each recurrent layer
dense_size: ${default:}  # units of the layer above the BiLSTM
dropout: ${default:}  # the share of units hidden at each update
casing: ${default:}  # add each word's capitals and digits to its vector
scheme: ${default:}  # one class for each type of span; or bio
recurrence: null  # GRUs or low-rank matrices; see docs/low-rank.md
schedule:
  batch_size: ${default:}
  learning_rate: ${default:}
  min_epochs: ${default:}
  max_epochs: ${default:}
  patience: ${default:}
trainer: ${trainer}
