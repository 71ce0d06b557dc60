# Rare entities in English social media
defaults:
  - files

_target_: deeplo.corpora.pinned.PinnedCorpus
origin:
  task: ner
  repository: leondz/emerging_entities_17
  train: wnut17train.conll
  dev: emerging.dev.conll
  test: emerging.test.annotated
