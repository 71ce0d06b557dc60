# A generated language, for tests
defaults:
  - files

_target_: deeplo.datasets.toy.Toy
sentences: 200
