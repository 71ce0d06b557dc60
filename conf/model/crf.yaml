# A conditional random field over words, affixes and shapes
_target_: deeplo.models.tagging.crf.learner.Crf
c1: ${default:}  # the weight of the L1 penalty
c2: ${default:}  # the weight of the L2 penalty
max_iterations: ${default:}  # of L-BFGS
