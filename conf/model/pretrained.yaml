# A head on a pretrained multilingual encoder, frozen or fine-tuned
_target_: deeplo.models.pretrained.pretrained.Pretrained
encoder: null  # a name on the Hugging Face hub, or a folder; by default, one that suits the task
english: ${default:}  # the default encoder is an English one instead of a multilingual one
revision: null  # a commit, branch or tag on the hub
layer: null  # by default the last, or two thirds of the way up for a frozen tagger
pooling: null  # mean, cls, max or lasttoken; by default what the encoder's files say, or else mean
prefix: null  # put before each input; by default what the encoder's files say
shared_size: ${default:}  # above 0, a layer of this size under the head, which tasks can share
head: ${default:}  # or crf
regularization: null  # 1 / C of logistic regression; by default, one that suits the task
surface_weight: null  # how much spelling or TF-IDF counts beside the encoder's vectors; 0 for not at all; by default, what suits the task
label_names: ${default:}  # in classification, each class's name is a further example of it
contrastive_steps: ${default:}  # in classification, first fine-tune the encoder on this many batches of pairs, as SetFit does
fine_tune: ${default:}  # train the encoder too
schedule:
  batch_size: ${default:}
  learning_rate: ${default:}
  min_epochs: ${default:}
  max_epochs: ${default:}
  patience: ${default:}
fine_tune_schedule:  # takes the place of schedule when fine_tune=true
  batch_size: ${default:}
  learning_rate: ${default:}
  min_epochs: ${default:}
  max_epochs: ${default:}
  patience: ${default:}
trainer: ${trainer}
