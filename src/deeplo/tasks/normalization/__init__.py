"""Tasks with one word for each word, such as spelling normalization."""
