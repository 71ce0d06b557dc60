# Borrow the labels of other languages or domains (dataset.related), as far as they help on yours
defaults:
  - /strategy@inner: supervised
  - _self_

_target_: deeplo.strategies.transfer.transfer.Transfer
method: ${default:}  # prior, source_first or mixing; auto tries those that suit the model
source_size: null  # of all sources together, in the unit of dataset.size; by default 20,000 tokens or 5,000 examples, and twice that for a frozen pretrained model
folds: ${default:}  # of your labels, on which sources and methods are chosen
