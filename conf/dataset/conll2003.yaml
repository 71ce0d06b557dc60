# English news with gazetteers, from your own copy in dataset.path
defaults:
  - files
  - _self_

_target_: deeplo.datasets.conll2003.Conll2003
path: null
gazetteer_rules:
  priority: [LOC, PER, ORG]
