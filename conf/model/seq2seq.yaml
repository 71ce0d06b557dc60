# An encoder-decoder with attention over characters, as in Bollmann et al. 2018
_target_: deeplo.models.transduction.seq2seq.Seq2Seq
embedding_size: ${default:}  # dimensions of a character's embedding
hidden_size: ${default:}  # units of each recurrent layer
attention_size: ${default:}  # units of the attention's hidden layer
dropout: ${default:}  # on embeddings, and before the output layer
unknown_rate: ${default:}  # the share of training pairs that teach it to copy an unknown character
beam: ${default:}  # 1 is greedy search, which early stopping always uses
min_updates: ${default:}  # raises min_epochs on a tiny training set
recurrence: null  # GRUs or low-rank matrices; see docs/low-rank.md
schedule:
  batch_size: ${default:}
  learning_rate: ${default:}
  min_epochs: ${default:}
  max_epochs: ${default:}
  patience: ${default:}
trainer: ${trainer}
