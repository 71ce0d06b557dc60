# Leaves every word as it is
_target_: deeplo.models.baselines.identity.Identity
