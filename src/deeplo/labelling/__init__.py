"""Getting more labels: choosing a batch for an annotator, and taking the answers in."""
