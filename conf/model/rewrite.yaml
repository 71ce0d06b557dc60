# Look-up, then character rewrites in context; dataset.target_text adds a word list
_target_: deeplo.models.transduction.rewrite.Rewrite
beam: 10  # candidates kept for each word
ranking_words: 1500  # training words that are held out in turn, to learn how to rank candidates
