# nmt, with a picture to start its decoder
defaults:
  - nmt

image: decoder
