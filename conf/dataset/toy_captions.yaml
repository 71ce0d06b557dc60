# Generated captions with image vectors, for tests
defaults:
  - files

_target_: deeplo.corpora.generated.toy_captions.ToyCaptions
sentences: 200  # for training
training: real  # or general, or monolingual
