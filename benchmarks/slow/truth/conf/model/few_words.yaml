# tfidf on the hundred commonest words
defaults:
  - tfidf

char_ngrams: 0
word_ngrams: 1
max_features: 100
