# crf that stops after ten steps
defaults:
  - crf

max_iterations: 10
