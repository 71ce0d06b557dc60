# @package _global_
# The topics and the mood of a note
defaults:
  - override /model: even_words

task:
  _target_: notes.Notes
