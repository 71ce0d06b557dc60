# The lists of dataset.gazetteers, looked up
_target_: deeplo.models.baselines.gazetteer.GazetteerLookup
