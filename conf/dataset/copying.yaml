# Generated symbols to repeat after a lag
defaults:
  - files

_target_: deeplo.corpora.generated.long_memory.CopyingSequences
sequences: ${default:}  # and a tenth as many each for dev and test
lag: ${default:}  # steps between the symbols and their repetition
symbols: ${default:}  # how many are to be repeated
variable: null  # length or lag: drawn for each sequence, from 1 up to its setting
