# Skip-gram vectors, learnt from your unlabelled text and training inputs
_target_: deeplo.embeddings.word2vec.Word2Vec
dimension: 100
window: 5
min_count: 1
epochs: null  # by default enough to read a million tokens, from 5 to 50
