# Segments and glosses words by their context and the translation; dataset.lexicon adds morphemes
_target_: deeplo.models.glossing.glosser.Glosser
l2: 1.0  # shrinks the weights that choose among a word's analyses
