# A conditional random field over words, affixes and shapes
_target_: deeplo.models.tagging.crf.Crf
c1: 0.0  # the weight of the L1 penalty
c2: 0.1  # the weight of the L2 penalty
max_iterations: 100  # of L-BFGS
