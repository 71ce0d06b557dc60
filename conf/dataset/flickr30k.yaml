# Your copy of Flickr30k, from Hindi to English, with your own Hindi for dev and test
defaults:
  - files

_target_: deeplo.corpora.translation.hindi_captions.Flickr30k
folder: null  # with results_20130124.token, flickr30k-images, dev.tsv and test.tsv
training: monolingual  # general pairs and the captions' English; or general: the pairs alone
