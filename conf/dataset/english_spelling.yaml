# English spellings, old or mistaken
defaults:
  - files

_target_: deeplo.datasets.english_spelling.EnglishSpelling
variety: early_modern  # or tweets, or learners
