# pretrained, with its encoder first fine-tuned on pairs of your texts, as SetFit does
defaults:
  - pretrained

contrastive_steps: 100
