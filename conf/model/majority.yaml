# The most frequent label; in tagging, each known word's own
_target_: deeplo.models.baselines.majority.Majority
