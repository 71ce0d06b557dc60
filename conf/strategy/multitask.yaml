# Learn other tasks beside the main one, in networks that share parts
_target_: deeplo.strategies.transfer.multitask.MultiTask
model: ${model}
share: null  # the parts to share, such as [chars]; by default all
from_text: null  # autoencoding, random_strings or log_frequency, or a list of them
text_size: ${default:}  # how many words or strings those get
text_source: null  # take their words from this auxiliary target, in its place
weights: null  # of the losses, by target; by default 1
mixing: ${default:}  # equal, or same
epoch_size: null  # in examples; by default one pass
auxiliary_batch_size: null  # by default the model's
