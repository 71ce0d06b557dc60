# A GRU encoder-decoder with attention that translates sentences, as in Dutta Chowdhury et al. 2018
_target_: deeplo.models.translation.nmt.Nmt
embedding_size: ${default:}  # dimensions of a token's embedding
hidden_size: ${default:}  # units of each recurrent layer
dropout: ${default:}  # with one mask for all positions of a sentence
subwords: null  # split words into about this many pieces for each language
vocabulary_size: ${default:}  # for each language; all but this many of the commonest tokens are unknown
beam: ${default:}  # 1 is greedy search
image: null  # encoder or decoder: the half that a picture starts
vision_model: ${default:}  # reads picture files: a name on the Hugging Face hub, or a folder
revision: null  # a commit, branch or tag of vision_model on the hub
min_updates: ${default:}  # raises min_epochs on a tiny training set
schedule:
  batch_size: ${default:}
  learning_rate: ${default:}
  min_epochs: ${default:}
  max_epochs: ${default:}
  patience: ${default:}
trainer: ${trainer}
