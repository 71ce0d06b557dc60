# A GRU encoder-decoder with attention that translates sentences, as in Dutta Chowdhury et al. 2018
_target_: deeplo.models.translation.nmt.Nmt
embedding_size: 128  # dimensions of a token's embedding
hidden_size: 128  # units of each recurrent layer
dropout: 0.2  # with one mask for all positions of a sentence
subwords: null  # split words into about this many pieces for each language
vocabulary_size: 10000  # for each language; all but this many of the commonest tokens are unknown
beam: 5  # 1 is greedy search
image: null  # encoder or decoder: the half that a picture starts
vision_model: microsoft/resnet-50  # reads picture files: a name on the Hugging Face hub, or a folder
revision: null  # a commit, branch or tag of vision_model on the hub
min_updates: 1000  # raises min_epochs on a tiny training set
schedule:
  batch_size: 64
  learning_rate: 0.003
  min_epochs: 1
  max_epochs: 100
  patience: 3
trainer: ${trainer}
