# Phrase-based statistical translation; for normalization, over characters
_target_: deeplo.models.translation.phrase_based.PhraseBased
phrase_length: ${default:}  # the longest phrase, in words or characters
order: ${default:}  # of the n-gram model
beam: ${default:}  # extensions for each number of translated words
distortion_limit: ${default:}  # the longest jump in the source; 0 keeps its order
tuning_rounds: ${default:}  # of minimum error rate training on dev
