# Requests to an assistant, with 150 intents
defaults:
  - files

_target_: deeplo.corpora.classification.short_texts.Clinc
