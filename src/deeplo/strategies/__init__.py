"""Ways to get a better model from the same few labels."""
