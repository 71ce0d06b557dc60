# Each word's most frequent gloss: the baseline for glossing
_target_: deeplo.models.glossing.word_glosses.WordGlosses
