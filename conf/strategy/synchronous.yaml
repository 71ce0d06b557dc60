# Train language models on two texts in step, so that their word vectors share one space
_target_: deeplo.strategies.vectors.synchronous.Synchronous
model: ${model}
link: ${default:}  # how pivots are joined; or soft; or procrustes, which trains apart and then rotates
pivots: null  # use only this many, the commonest
alpha: ${default:}  # weighs the pivots' distance, if the link is soft
beta: ${default:}  # weighs the distance between the models' functions
curriculum: ${default:}  # in the first epoch, take the windows with most pivots first
