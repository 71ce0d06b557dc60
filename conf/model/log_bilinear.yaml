# The log-bilinear language model of Mnih and Hinton 2007
_target_: deeplo.models.language.log_bilinear.LogBilinear
embedding_size: ${default:}  # dimensions of an item's embedding; with embeddings=, theirs
window: ${default:}  # how many items it sees
schedule:
  batch_size: ${default:}
  learning_rate: ${default:}
  max_epochs: ${default:}
  patience: ${default:}
trainer: ${trainer}
