# A bag of hashed word and character n-grams, as a network
_target_: deeplo.models.classification.fasttext.FastText
embedding_size: ${default:}  # dimensions of an n-gram's embedding
word_ngrams: ${default:}  # the longest; 0 is none
char_ngrams: ${default:}  # the longest; 0 is none
buckets: ${default:}  # the range of the hash; only buckets that training saw get an embedding
stop_early: ${default:}  # true spends dev examples, or part of the labels, on choosing the epoch
schedule:
  batch_size: ${default:}
  learning_rate: ${default:}
  min_epochs: ${default:}
  max_epochs: ${default:}
  patience: ${default:}
trainer: ${trainer}
