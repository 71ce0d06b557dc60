# tfidf on word n-grams alone
defaults:
  - tfidf

char_ngrams: 0
