# A head on a pretrained multilingual encoder, frozen or fine-tuned
_target_: deeplo.models.pretrained.pretrained.Pretrained
encoder: null  # a name on the Hugging Face hub, or a folder; by default, one that suits the task
revision: null  # a commit, branch or tag on the hub
layer: null  # by default the last, or two thirds of the way up for a frozen tagger
pooling: null  # mean, cls, max or lasttoken; by default what the encoder's files say, or else mean
prefix: null  # put before each input; by default what the encoder's files say
shared_size: 0  # above 0, a layer of this size under the head, which tasks can share
head: softmax  # or crf
regularization: null  # 1 / C of logistic regression; by default, one that suits the task
fine_tune: false  # train the encoder too
schedule:
  batch_size: 512
  learning_rate: 0.005
  min_epochs: 1
  max_epochs: 100
  patience: 10
fine_tune_schedule:  # takes the place of schedule when fine_tune=true
  batch_size: 8
  learning_rate: 3.0e-5
  min_epochs: 5
  max_epochs: 20
  patience: 3
trainer: ${trainer}
