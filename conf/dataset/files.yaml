# Your own files
_target_: deeplo.datasets.dataset.Dataset
train: null
dev: null
test: null
unlabelled: null
target_text: null  # text or a word list in the language of the labels, such as modern spelling
auxiliary: null  # a file for the same task, or a map of names to {task, train, dev, column, size}
language: null

size: null  # the label budget: tokens in tagging, otherwise examples
sample: random  # or first
folds: null
dev_size: null  # use only the start of dev; 0 for none of it

# Guessed unless given.
format: null
encoding: null
text_column: null
label_column: null
tokenize: auto  # how running text is split: at spaces, or also at punctuation
