# English GloVe vectors, downloaded from the Hugging Face hub (862 MB)
_target_: deeplo.vectors.pretrained.glove.Glove
corpus: ${default:}  # or 42B, 840B, twitter.27B
dimension: ${default:}  # of each vector
