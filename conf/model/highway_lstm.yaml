# Highway LSTMs over words, characters and the predicate, as in Ikhwantri et al. 2018
_target_: deeplo.models.tagging.highway_lstm.HighwayLstm
word_size: 50  # dimensions of a word's embedding; with embeddings=, theirs
char_size: 50  # dimensions of what is read from a word's characters
predicate_size: 100  # dimensions of the mark on the predicate
hidden_size: 300  # units of each recurrent layer
layers: 2  # forwards and backwards in turn
dropout: 0.1  # the share of units hidden at each update
word_dropout: 0.1  # the share of words hidden at each update
head: crf  # or softmax, which auxiliary targets always have
recurrence: null  # GRUs or low-rank matrices; see docs/low-rank.md
schedule:
  batch_size: 8
  optimizer: adadelta
  learning_rate: 1.0
  min_epochs: 10
  max_epochs: 50
  patience: 3
trainer: ${trainer}
