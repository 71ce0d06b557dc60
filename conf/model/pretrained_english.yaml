# pretrained, with an encoder of English
defaults:
  - pretrained

english: true
