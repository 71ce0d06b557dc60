# Highway LSTMs over words, characters and the predicate, as in Ikhwantri et al. 2018
_target_: deeplo.models.tagging.highway_lstm.HighwayLstm
word_size: ${default:}  # dimensions of a word's embedding; with embeddings=, theirs
char_size: ${default:}  # dimensions of what is read from a word's characters
predicate_size: ${default:}  # dimensions of the mark on the predicate
hidden_size: ${default:}  # units of each recurrent layer
layers: ${default:}  # forwards and backwards in turn
dropout: ${default:}  # the share of units hidden at each update
word_dropout: ${default:}  # the share of words hidden at each update
head: ${default:}  # or softmax, which auxiliary targets always have
recurrence: null  # GRUs or low-rank matrices; see docs/low-rank.md
schedule:
  batch_size: ${default:}
  optimizer: ${default:}
  learning_rate: ${default:}
  min_epochs: ${default:}
  max_epochs: ${default:}
  patience: ${default:}
trainer: ${trainer}
