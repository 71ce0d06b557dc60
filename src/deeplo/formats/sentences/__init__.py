"""Files of sentences: CoNLL-U, columns, interlinear sheets and running text."""
