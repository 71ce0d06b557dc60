"""Sizes far above real use. Past one, the input is almost certainly a mistake, and is refused at once."""

FILE_BYTES = 2_000_000_000
LINE_CHARACTERS = 1_000_000
WORD_CHARACTERS = 100
SENTENCE_TOKENS = 10_000
TREE_WORDS = 1_000  # a parser scores every pair of words
DISTINCT_TAGS = 2_000
SWEEP_RUNS = 100_000
DISTINCT_CLASSES = 10_000
TABLE_COLUMNS = 16_384
SPREADSHEET_BYTES = 500_000_000  # unpacked
SPREADSHEET_EXPANSION = 200  # times the file's size; real ones unpack to 5 to 30
SPREADSHEET_CELLS = 20_000_000
SPREADSHEET_ROWS = 1_048_576  # the format's own
