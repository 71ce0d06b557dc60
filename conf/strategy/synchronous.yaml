# Train language models on two texts in step, so that their word vectors share one space
_target_: deeplo.strategies.vectors.synchronous.Synchronous
model: ${model}
link: tied  # how pivots are joined; or soft; or procrustes, which trains apart and then rotates
pivots: null  # use only this many, the commonest
alpha: 1.0  # weighs the pivots' distance, if the link is soft
beta: 0.1  # weighs the distance between the models' functions
curriculum: false  # in the first epoch, take the windows with most pivots first
