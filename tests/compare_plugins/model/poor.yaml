_target_: guessers.Guesser
name: poor
accuracy: 0.5
trouble: null
