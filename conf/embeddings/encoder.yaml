# Static subword vectors from a pretrained encoder, by default a multilingual one
_target_: deeplo.vectors.pretrained.encoder.EncoderVectors
encoder: ${default:}  # a name on the Hugging Face hub, or a folder
revision: null  # a commit, branch or tag on the hub
layer: ${default:}  # 0 is the encoder's own table of subwords
dimension: ${default:}  # of each vector
