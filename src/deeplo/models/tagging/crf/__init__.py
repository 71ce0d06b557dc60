"""The conditional random field: its features, training and decoding."""
