# Names of 47,880 grocery products, in 132 aisles
defaults:
  - files

_target_: deeplo.corpora.classification.short_texts.Grocery
