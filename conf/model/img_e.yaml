# nmt, with a picture to start its encoder
defaults:
  - nmt

image: encoder
