# 8,142 messages: imagined for a communication aid, and sent by phone
defaults:
  - files

_target_: deeplo.corpora.language_modelling.messages.AacSms
hold_out_every: null  # with 20, every 20th icon is kept out of train, and the texts that have one are test
