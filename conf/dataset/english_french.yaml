# English news, French news of other years, and a dictionary
defaults:
  - wmt_news

_target_: deeplo.datasets.wmt_news.EnglishFrench
