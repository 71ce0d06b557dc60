# A bag of hashed word and character n-grams, as a network
_target_: deeplo.models.classification.fasttext.FastText
embedding_size: 32  # dimensions of an n-gram's embedding
word_ngrams: 2  # the longest; 0 is none
char_ngrams: 4  # the longest; 0 is none
buckets: 2000000  # the range of the hash; only buckets that training saw get an embedding
stop_early: false  # true spends dev examples, or part of the labels, on choosing the epoch
schedule:
  batch_size: 64
  learning_rate: 0.03
  min_epochs: 1
  max_epochs: 15
  patience: 3
trainer: ${trainer}
