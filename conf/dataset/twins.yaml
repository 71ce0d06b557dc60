# English news in two halves, with all but the commonest words renamed in each
defaults:
  - files

_target_: deeplo.corpora.language_modelling.twins.Twins
text: {_target_: deeplo.corpora.language_modelling.wmt_news.WmtNews}
words: ${default:}  # rarer ones are unknown
overlap: ${default:}  # the share of them that both halves keep
