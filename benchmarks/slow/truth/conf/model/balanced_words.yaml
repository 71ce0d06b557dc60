# tfidf on single words, with equal weight for each class
defaults:
  - tfidf

char_ngrams: 0
word_ngrams: 1
balanced: true
