# Phrase-based statistical translation; for normalization, over characters
_target_: deeplo.models.translation.phrase_based.PhraseBased
phrase_length: 5  # the longest phrase, in words or characters
order: 4  # of the n-gram model
beam: 40  # extensions for each number of translated words
distortion_limit: 6  # the longest jump in the source; 0 keeps its order
tuning_rounds: 3  # of minimum error rate training on dev
