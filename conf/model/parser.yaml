# A tagger, a lemmatizer and a graph-based dependency parser in one, with nothing to download
_target_: deeplo.models.parsing.parser.Parser
schedule:
  batch_size: ${default:}
  learning_rate: ${default:}
  min_epochs: ${default:}
  max_epochs: ${default:}
  patience: ${default:}
trainer: ${trainer}
