"""A model of a whole treebank: a tagger, a morphological analyser, a lemmatizer and a dependency parser."""
