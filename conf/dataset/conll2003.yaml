# English news with gazetteers, from your own copy in dataset.folder
defaults:
  - files
  - _self_

_target_: deeplo.corpora.tagging.conll2003.Conll2003
folder: null  # your copy
places: ${default:}  # the share of the list of places that is kept
gazetteer_rules:
  priority: [LOC, PER, ORG]
