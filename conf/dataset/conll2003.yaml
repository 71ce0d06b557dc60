# English news with gazetteers, from your own copy in dataset.folder
defaults:
  - files
  - _self_

_target_: deeplo.corpora.tagging.conll2003.Conll2003
folder: null  # your copy
gazetteer_rules:
  priority: [LOC, PER, ORG]
