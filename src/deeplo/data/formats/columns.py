"""Column files: a token on each line, and an empty line after each sentence."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from deeplo.data.formats.delimited import unquoted_lines
from deeplo.data.formats.row import Row, trimmed, usual_width
from deeplo.data.formats.text_file import TextFile

_SAMPLE_LINES = 2000
_SPACES = re.compile(" +")
_METADATA = re.compile(r"# ?[\w.:\[\]-]+(?: \w+)? = |# ?new(?:doc|par)\b")


def read_rows(file: TextFile) -> Iterator[Row]:
    """Split at tabs if the file has them, so that a token may hold spaces; otherwise at spaces. Drop comments."""
    lines = unquoted_lines(file)
    start = list(islice(lines, _SAMPLE_LINES))
    sample = [line for _, line in start if line.strip() and not (_METADATA.match(line) or "-DOCSTART-" in line)]
    has_tabs = bool(sample) and 2 * sum("\t" in line.strip(" \t") for line in sample) >= len(sample)
    width = usual_width(_split(line, has_tabs) for line in sample)
    starts_sentence = True
    for number, line in chain(start, lines):
        cells = _split(line, has_tabs)
        # A token can be # or start with it, so a comment is told by its place and by not having the columns.
        is_comment = _METADATA.match(line) or (line.startswith("# ") and len(cells) != width)
        if not (starts_sentence and is_comment):
            starts_sentence = not cells
            yield Row(number, cells)


def has_tabs_between_words(file: TextFile) -> bool:
    """In an interlinear sheet, titles and translations have none."""
    sample = [line.strip() for _, line in islice(file.lines(), _SAMPLE_LINES) if line.strip()]
    return 4 * sum("\t" in line for line in sample) > len(sample)


def ragged_rows(file: TextFile) -> Iterator[Row]:
    """Split at tabs. Two quotation marks that are words of one row must not pass for the ends of one cell."""
    is_bare = any('"' in line.split("\t") for _, line in file.lines())
    return (Row(number, _split(line, True)) for number, line in (file.lines() if is_bare else unquoted_lines(file)))


def _split(line: str, has_tabs: bool) -> list[str]:
    return trimmed(line.split("\t") if has_tabs else _SPACES.split(line.replace("\t", " ").strip(" ")))
