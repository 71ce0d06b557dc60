# A BiLSTM over a text's word vectors, max-pooled
_target_: deeplo.models.classification.bilstm_max.BilstmMax
hidden_size: ${default:}  # units of each recurrent layer
dropout: ${default:}  # the share of units hidden at each update
max_words: ${default:}  # the rest of a text is not read
recurrence: null  # GRUs or low-rank matrices; see docs/low-rank.md
schedule:
  batch_size: ${default:}
  learning_rate: ${default:}
  min_epochs: ${default:}
  max_epochs: ${default:}
  patience: ${default:}
trainer: ${trainer}
