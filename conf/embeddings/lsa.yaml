# Latent semantic analysis of your unlabelled text and training inputs
_target_: deeplo.vectors.learnt.lsa.Lsa
dimension: ${default:}  # of each vector
