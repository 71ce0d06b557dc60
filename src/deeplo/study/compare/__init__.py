"""Which technique helps on these labels: a race on shared folds, within a time budget."""
