# English letters of 1386 to 1698, from your own copy in dataset.folder
defaults:
  - files

_target_: deeplo.corpora.normalization.icamet.Icamet
folder: null  # your copy
