# A two-layer LSTM over icons' vectors, which also suggests icons that training never saw
_target_: deeplo.models.language.icon_lstm.IconLstm
hidden_size: 100  # units of each recurrent layer
layers: 2  # how many recurrent layers are stacked
dropout: 0.1  # the share of units hidden at each update
unseen_weight: 2.0  # higher suggests unseen icons more often, and 0 never
recurrence: null  # GRUs or low-rank matrices; see docs/low-rank.md
schedule:
  batch_size: 32
  learning_rate: 0.01
  max_epochs: 30
  patience: 2
trainer: ${trainer}
