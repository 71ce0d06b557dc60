# Learnt in seconds from your unlabelled text and training inputs
_target_: deeplo.vectors.learnt.svd.Svd
dimension: ${default:}  # of each vector
window: ${default:}  # words on each side, in classification; tagging uses the two neighbours
