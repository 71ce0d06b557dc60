# An encoder-decoder with attention over characters, as in Bollmann et al. 2018
_target_: deeplo.models.transduction.seq2seq.Seq2Seq
embedding_size: 60  # dimensions of a character's embedding
hidden_size: 300  # units of each recurrent layer
attention_size: 64  # units of the attention's hidden layer
dropout: 0.2  # on embeddings, and before the output layer
unknown_rate: 0.05  # the share of training pairs that teach it to copy an unknown character
beam: 5  # 1 is greedy search, which early stopping always uses
min_updates: 300  # raises min_epochs on a tiny training set
recurrence: null  # GRUs or low-rank matrices; see docs/low-rank.md
schedule:
  batch_size: 50
  learning_rate: 0.002
  min_epochs: 10
  max_epochs: 100
  patience: 5
trainer: ${trainer}
