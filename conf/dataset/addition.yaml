# Generated sequences with two marked numbers to add
defaults:
  - files

_target_: deeplo.corpora.generated.long_memory.AdditionSequences
sequences: 100000  # and a tenth as many each for dev and test
steps: 750  # the length of a sequence
