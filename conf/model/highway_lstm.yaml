# Highway LSTMs over words, characters and the predicate, as in Ikhwantri et al. 2018
_target_: deeplo.models.highway_lstm.HighwayLSTM
word_size: 50  # with embeddings=, theirs
char_size: 50
predicate_size: 100
hidden_size: 300
layers: 2  # forwards and backwards in turn
dropout: 0.1
word_dropout: 0.1
head: crf  # or softmax, which auxiliary targets always have
recurrence: null  # GRUs or low-rank matrices, such as model.recurrence.rank=16; see docs/low-rank.md
schedule:
  batch_size: 8
  optimizer: adadelta
  learning_rate: 1.0
  min_epochs: 10
  max_epochs: 50
  patience: 3
trainer: ${trainer}
