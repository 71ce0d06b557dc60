# BiLSTMs over characters and words, as in Kann et al. 2018
_target_: deeplo.models.char_bilstm.CharBiLSTM
char_size: 300
word_size: 64
hidden_size: 100
char_dropout: 0.25
word_dropout: 0.25
noise: 0.2
head: softmax  # or crf
recurrence: null  # GRUs or low-rank matrices, such as model.recurrence.rank=16; see docs/low-rank.md
schedule:
  batch_size: 8
  learning_rate: 0.001
  min_epochs: 75
  max_epochs: 300
  patience: 10
trainer: ${trainer}
