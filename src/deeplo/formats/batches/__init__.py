"""The files in which an annotator gets a batch of examples to label."""
