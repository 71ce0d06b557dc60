# @package _global_
# A sentence in another language for each sentence, scored by BLEU
defaults:
  - override /model: phrase_based

task:
  _target_: deeplo.tasks.translation.Translation
  lowercase: false  # both sides, for training and for scoring
  bleu_tokenizer: 13a  # sacrebleu's: intl also splits off other scripts' punctuation; char and zh suit text without spaces
