# A conditional random field over words, affixes and shapes
_target_: deeplo.models.crf.Crf
c1: 0.0
c2: 0.1
max_iterations: 100
