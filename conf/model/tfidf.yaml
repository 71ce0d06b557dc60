# Logistic regression on TF-IDF of word and character n-grams
_target_: deeplo.models.classification.tfidf.Tfidf
word_ngrams: ${default:}  # the longest; 0 is none
char_ngrams: ${default:}  # the longest; 0 is none
max_features: ${default:}  # of each kind, those in the most texts
topics: ${default:}  # add this many LSA topics of the labelled and unlabelled texts as features
regularization: ${default:}  # or cv, to choose it on folds of the training set
balanced: ${default:}  # give every class the same total weight, so that rare ones are predicted more often
max_epochs: null  # passes over a large set; by default 3 to 15, by its size
