# A BiLSTM over a text's word vectors, max-pooled
_target_: deeplo.models.classification.bilstm_max.BilstmMax
hidden_size: 64  # units of each recurrent layer
dropout: 0.3  # the share of units hidden at each update
max_words: 400  # the rest of a text is not read
recurrence: null  # GRUs or low-rank matrices; see docs/low-rank.md
schedule:
  batch_size: 32
  learning_rate: 0.005
  min_epochs: 5
  max_epochs: 50
  patience: 5
trainer: ${trainer}
