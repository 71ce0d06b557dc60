# Skip-gram vectors, learnt from your unlabelled text and training inputs
_target_: deeplo.vectors.learnt.word2vec.Word2Vec
dimension: ${default:}  # of each vector
window: ${default:}  # words on each side
min_count: ${default:}  # rarer words get no vector
epochs: null  # by default enough to read a million tokens, from 5 to 50
