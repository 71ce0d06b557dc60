# BiLSTMs over characters and words, as in Kann et al. 2018
_target_: deeplo.models.tagging.char_bilstm.CharBilstm
char_size: ${default:}  # dimensions of a character's embedding
word_size: ${default:}  # dimensions of a word's embedding
hidden_size: ${default:}  # units of each recurrent layer
char_dropout: ${default:}  # the share of characters hidden at each update
word_dropout: ${default:}  # the share of words hidden at each update
dropout_by_count: ${default:}  # true makes each of those shares α / (α + count), where α is its value
short_embeddings: ${default:}  # true starts embeddings at a length near 1, and not at unit variance
noise: ${default:}  # the standard deviation of Gaussian noise on the characters' vector in training
head: ${default:}  # or crf
recurrence: null  # GRUs or low-rank matrices; see docs/low-rank.md
schedule:
  batch_size: ${default:}
  learning_rate: ${default:}
  min_epochs: ${default:}
  max_epochs: ${default:}
  patience: ${default:}
trainer: ${trainer}
