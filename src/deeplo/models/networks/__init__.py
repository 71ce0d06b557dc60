"""The torch side of the neural models."""
