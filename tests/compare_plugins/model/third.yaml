_target_: guessers.Guesser
name: third
accuracy: 0.75
trouble: null
