# hmm that guesses unknown words from their last letter alone
defaults:
  - hmm

longest_suffix: 1
