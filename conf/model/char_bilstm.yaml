# BiLSTMs over characters and words, as in Kann et al. 2018
_target_: deeplo.models.tagging.char_bilstm.CharBilstm
char_size: 300  # dimensions of a character's embedding
word_size: 64  # dimensions of a word's embedding
hidden_size: 100  # units of each recurrent layer
char_dropout: 0.25  # the share of characters hidden at each update
word_dropout: 0.25  # the share of words hidden at each update
dropout_by_count: false  # true makes each of those shares α / (α + count), where α is its value
short_embeddings: false  # true starts embeddings at a length near 1, and not at unit variance
noise: 0.2  # the standard deviation of Gaussian noise on the characters' vector in training
head: softmax  # or crf
recurrence: null  # GRUs or low-rank matrices; see docs/low-rank.md
schedule:
  batch_size: 8
  learning_rate: 0.001
  min_epochs: 75
  max_epochs: 300
  patience: 10
trainer: ${trainer}
