# tfidf on single words, with a strong penalty
defaults:
  - tfidf

char_ngrams: 0
word_ngrams: 1
regularization: 1.0
