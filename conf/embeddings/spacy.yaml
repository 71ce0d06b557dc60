# The vectors in a spaCy model's folder, by embeddings.path
_target_: deeplo.vectors.pretrained.spacy.SpacyVectors
path: ???  # the model's folder; spaCy itself is not needed
