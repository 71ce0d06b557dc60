# @package _global_
# A sentence in another language for each sentence, scored by BLEU
defaults:
  - override /model: phrase_based

task:
  _target_: deeplo.tasks.translation.task.Translation
  lowercase: ${default:}  # both sides, for training and for scoring
  bleu_tokenizer: ${default:}  # 13a, zh or char, by the script of train's translations; or any of those, none, or intl, which splits off all punctuation
