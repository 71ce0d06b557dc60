# Generated sequences with two marked numbers to add
defaults:
  - files

_target_: deeplo.corpora.generated.long_memory.AdditionSequences
sequences: ${default:}  # and a tenth as many each for dev and test
steps: ${default:}  # the length of a sequence
