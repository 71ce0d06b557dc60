# The log-bilinear language model of Mnih and Hinton 2007
_target_: deeplo.models.language.log_bilinear.LogBilinear
embedding_size: 100  # dimensions of an item's embedding; with embeddings=, theirs
window: 4  # how many items it sees
schedule:
  batch_size: 16
  learning_rate: 0.003
  max_epochs: 40
  patience: 2
trainer: ${trainer}
