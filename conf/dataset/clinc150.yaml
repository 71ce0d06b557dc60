# Requests to an assistant, with 150 intents
defaults:
  - files

_target_: deeplo.datasets.short_texts.Clinc
