"""Sizes far above real use. Past one, the input is almost certainly a mistake, and is refused at once."""

FILE_BYTES = 2_000_000_000
LINE_CHARACTERS = 1_000_000
SENTENCE_TOKENS = 10_000
DISTINCT_TAGS = 2_000
SWEEP_RUNS = 100_000
