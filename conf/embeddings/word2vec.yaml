# Skip-gram vectors, learnt from your unlabelled text and training inputs
_target_: deeplo.vectors.learnt.word2vec.Word2Vec
dimension: 100  # of each vector
window: 5  # words on each side
min_count: 1  # rarer words get no vector
epochs: null  # by default enough to read a million tokens, from 5 to 50
