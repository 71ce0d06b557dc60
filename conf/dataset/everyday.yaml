# 51,000 short everyday English sentences
defaults:
  - files

_target_: deeplo.corpora.language_modelling.messages.Everyday
hold_out_every: null  # with 20, every 20th icon is kept out of train, and the texts that have one are test
