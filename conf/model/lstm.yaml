# An LSTM language model, over learnt embeddings or fixed word vectors
_target_: deeplo.models.language.lstm.Lstm
embedding_size: 100  # dimensions of an item's embedding; with embeddings=, theirs
hidden_size: 200  # units of each recurrent layer
layers: 1  # how many recurrent layers are stacked
dropout: 0.3  # the share of units hidden at each update
recurrence: null  # GRUs or low-rank matrices; see docs/low-rank.md
schedule:
  batch_size: 16
  learning_rate: 0.005
  max_epochs: 40
  patience: 2
trainer: ${trainer}
