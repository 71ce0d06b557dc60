# Static subword vectors from a pretrained encoder, by default a multilingual one
_target_: deeplo.vectors.pretrained.encoder.EncoderVectors
encoder: FacebookAI/xlm-roberta-base  # a name on the Hugging Face hub, or a folder
revision: null  # a commit, branch or tag on the hub
layer: 0  # 0 is the encoder's own table of subwords
dimension: 128  # of each vector
