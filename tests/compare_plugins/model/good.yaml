_target_: guessers.Guesser
name: good
accuracy: 0.75
trouble: null
