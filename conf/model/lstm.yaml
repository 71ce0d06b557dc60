# An LSTM language model, over learnt embeddings or fixed word vectors
_target_: deeplo.models.language_models.Lstm
embedding_size: 100  # with embeddings=, theirs
hidden_size: 200
layers: 1
dropout: 0.3
recurrence: null  # GRUs or low-rank matrices, such as model.recurrence.rank=16; see docs/low-rank.md
schedule:
  batch_size: 16
  learning_rate: 0.005
  max_epochs: 40
  patience: 2
trainer: ${trainer}
