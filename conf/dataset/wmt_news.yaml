# Half a million words of news, in English or French
defaults:
  - files

_target_: deeplo.datasets.wmt_news.WmtNews
language: english  # or french
