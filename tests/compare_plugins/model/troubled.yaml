_target_: guessers.Guesser
name: troubled
accuracy: 0.75
trouble: raises
