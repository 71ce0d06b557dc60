# tfidf on character n-grams alone
defaults:
  - tfidf

word_ngrams: 0
