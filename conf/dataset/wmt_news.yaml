# Half a million words of news, in English or French
defaults:
  - files

_target_: deeplo.corpora.language_modelling.wmt_news.WmtNews
language: ${default:}  # or french
