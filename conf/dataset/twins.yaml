# English news in two halves, with all but the commonest words renamed in each
defaults:
  - files

_target_: deeplo.corpora.language_modelling.twins.Twins
text: {_target_: deeplo.corpora.language_modelling.wmt_news.WmtNews}
words: 20000  # rarer ones are unknown
overlap: 0.01  # the share of them that both halves keep
