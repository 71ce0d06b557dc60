"""`deeplo compare`: trying candidates on shared folds within a budget of time."""
