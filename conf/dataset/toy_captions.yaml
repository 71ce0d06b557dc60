# Generated captions with image vectors, for tests
defaults:
  - files

_target_: deeplo.corpora.generated.toy_captions.ToyCaptions
sentences: ${default:}  # for training
training: ${default:}  # or general, or monolingual
