# Logistic regression on the mean of a text's word vectors
_target_: deeplo.models.classification.mean_vectors.MeanVectors
pooling: ${default:}  # or sum
regularization: ${default:}  # chosen on folds of the training set; or a number
balanced: ${default:}  # give every class the same total weight, so that rare ones are predicted more often
