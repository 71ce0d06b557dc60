# Look-up, then character rewrites in context; dataset.target_text adds a word list
_target_: deeplo.models.transduction.rewrite.Rewrite
beam: ${default:}  # candidates kept for each word
ranking_words: ${default:}  # training words that are held out in turn, to learn how to rank candidates
