# A BiLSTM over a window of fixed word vectors, as in Hedderich and Klakow 2018
_target_: deeplo.models.tagging.window_bilstm.WindowBilstm
window: 3  # words on each side
hidden_size: 300  # units of each recurrent layer
dense_size: 100  # units of the layer above the BiLSTM
dropout: 0.0  # the share of units hidden at each update
casing: true  # add each word's capitals and digits to its vector
scheme: io  # one class for each type of span; or bio
recurrence: null  # GRUs or low-rank matrices; see docs/low-rank.md
schedule:
  batch_size: 4
  learning_rate: 0.001
  min_epochs: 40
  max_epochs: 40
  patience: 10
trainer: ${trainer}
