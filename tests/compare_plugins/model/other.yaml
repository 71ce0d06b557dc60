_target_: guessers.Guesser
name: other
accuracy: 0.75
trouble: null
