# 28,930 captions from Hindi to English, with the objects detected in each photograph as its image vector
defaults:
  - files

_target_: deeplo.corpora.translation.hindi_captions.HindiVisualGenome
training: ${default:}  # or general: pairs from other domains; or monolingual: those, and the captions' English alone
