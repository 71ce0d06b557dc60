# A trigram hidden Markov model that guesses unknown words from their endings
_target_: deeplo.models.hmm.Hmm
longest_suffix: 5
backoff: 2.0
