"""Pretrained encoders of text and of pictures."""
