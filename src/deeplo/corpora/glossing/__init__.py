"""Named corpora of interlinear text."""
