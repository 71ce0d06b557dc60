# A known word's most frequent normalization; other words stay as they are
_target_: deeplo.models.baselines.lookup.Lookup
