# Counts of n-grams, with Kneser-Ney smoothing
_target_: deeplo.models.language.ngram.Ngram
order: null  # by default raised while the stopping examples gain
