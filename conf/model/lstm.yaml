# An LSTM language model, over learnt embeddings or fixed word vectors
_target_: deeplo.models.language.lstm.Lstm
embedding_size: ${default:}  # dimensions of an item's embedding; with embeddings=, theirs
hidden_size: ${default:}  # units of each recurrent layer
layers: ${default:}  # how many recurrent layers are stacked
dropout: ${default:}  # the share of units hidden at each update
recurrence: null  # GRUs or low-rank matrices; see docs/low-rank.md
schedule:
  batch_size: ${default:}
  learning_rate: ${default:}
  max_epochs: ${default:}
  patience: ${default:}
trainer: ${trainer}
