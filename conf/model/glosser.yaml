# Segments and glosses words by their context and the translation; dataset.lexicon adds morphemes
_target_: deeplo.models.glossing.glosser.Glosser
l2: ${default:}  # shrinks the weights that choose among a word's analyses
