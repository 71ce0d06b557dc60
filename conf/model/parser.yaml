# A tagger, a lemmatizer and a graph-based dependency parser in one, with nothing to download
_target_: deeplo.models.parsing.parser.Parser
schedule:
  batch_size: 16
  learning_rate: 0.002
  min_epochs: 1
  max_epochs: 12
  patience: 10
trainer: ${trainer}
