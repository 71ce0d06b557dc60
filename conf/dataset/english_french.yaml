# English news, French news of other years, and a dictionary
defaults:
  - wmt_news

_target_: deeplo.corpora.language_modelling.wmt_news.EnglishFrench
