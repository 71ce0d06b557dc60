# Japanese news or web text, segmented by MeCab with UniDic
defaults:
  - files

_target_: deeplo.corpora.language_modelling.japanese.Japanese
domain: ${default:}  # or web; other_news and not_news are separate text, for learning vectors
