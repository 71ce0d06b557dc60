# The Penn Treebank's text, for language models
defaults:
  - files

_target_: deeplo.corpora.language_modelling.penn_treebank.PennTreebank
stand_in: ${default:}  # trains on the validation file; false downloads the train file too
