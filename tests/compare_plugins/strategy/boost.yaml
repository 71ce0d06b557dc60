_target_: guessers.Boost
model: ${model}
gain: 0.2
needs: pool
