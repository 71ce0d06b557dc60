# English spellings, old or mistaken
defaults:
  - files

_target_: deeplo.corpora.normalization.english_spelling.EnglishSpelling
variety: ${default:}  # or tweets, or learners
