# Inflected forms and their lemmas in 34 languages, by dataset.language
defaults:
  - files

_target_: deeplo.corpora.normalization.sigmorphon.Sigmorphon
examples: ${default:}  # or 100, or 10000
