# Learnt in seconds from your unlabelled text and training inputs
_target_: deeplo.vectors.learnt.svd.Svd
dimension: 50  # of each vector
window: 5  # words on each side, in classification; tagging uses the two neighbours
