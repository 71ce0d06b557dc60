# Counts of n-grams, with Kneser-Ney smoothing
_target_: deeplo.models.ngram_model.Ngram
order: null  # by default raised while the stopping examples gain
