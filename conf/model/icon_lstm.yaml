# A two-layer LSTM over icons' vectors, which also suggests icons that training never saw
_target_: deeplo.models.language.icon_lstm.IconLstm
hidden_size: ${default:}  # units of each recurrent layer
layers: ${default:}  # how many recurrent layers are stacked
dropout: ${default:}  # the share of units hidden at each update
unseen_weight: ${default:}  # higher suggests unseen icons more often, and 0 never
recurrence: null  # GRUs or low-rank matrices; see docs/low-rank.md
schedule:
  batch_size: ${default:}
  learning_rate: ${default:}
  max_epochs: ${default:}
  patience: ${default:}
trainer: ${trainer}
