# A trigram hidden Markov model that guesses unknown words from their endings
_target_: deeplo.models.tagging.hmm.Hmm
longest_suffix: ${default:}  # in characters
backoff: ${default:}  # how many observations the guess from a shorter ending counts for
