# word2vec, learnt once from a larger text, by embeddings.text
defaults:
  - /embeddings@method: word2vec
  - _self_

_target_: deeplo.vectors.learnt.other_text.OtherText
text: ???  # a file with a sentence on each line
