# A generated language, for tests
defaults:
  - files

_target_: deeplo.corpora.generated.toy.Toy
sentences: ${default:}  # for training, and a quarter as many each for dev and test
