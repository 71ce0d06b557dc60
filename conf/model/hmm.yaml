# A trigram hidden Markov model that guesses unknown words from their endings
_target_: deeplo.models.tagging.hmm.Hmm
longest_suffix: 5  # in characters
backoff: 2.0  # how many observations the guess from a shorter ending counts for
