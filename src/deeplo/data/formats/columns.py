"""Column files: a token on each line, and an empty line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from deeplo.data.formats.text_file import TextFile

_SAMPLE_LINES = 2000
_SPACES = re.compile(" +")
_METADATA = re.compile(r"# ?[\w.:\[\]-]+(?: \w+)? = |# ?new(?:doc|par)\b")


class Row(NamedTuple):
    """The cells of a line, without the spaces around them. A line that separates sentences has none."""

    line: int
    cells: list[str]


def read_rows(file: TextFile) -> Iterator[Row]:
    """Split at tabs if the file has them, so that a token may hold spaces; otherwise at spaces. Drop comments."""
    sample = [line for _, line in islice(file.lines(), _SAMPLE_LINES) if line.strip() and not _METADATA.match(line)]
    has_tabs = bool(sample) and 2 * sum("\t" in line for line in sample) >= len(sample)
    width = usual_width(_split(line, has_tabs) for line in sample)
    starts_sentence = True
    for number, line in file.lines():
        cells = _split(line, has_tabs)
        # A token can be # or start with it, so a comment is told by its place and by not having the columns.
        is_comment = _METADATA.match(line) or (line.startswith("# ") and len(cells) != width)
        if not (starts_sentence and is_comment):
            starts_sentence = not cells
            yield Row(number, cells)


def usual_width(rows: Iterable[list[str]]) -> int:
    """The commonest number of cells; on a tie, the one that comes first."""
    widths = Counter(len(cells) for cells in rows if cells)
    return widths.most_common(1)[0][0] if widths else 0


def _split(line: str, has_tabs: bool) -> list[str]:
    cells = (
        [cell.strip(" ") for cell in line.split("\t")]
        if has_tabs
        else _SPACES.split(line.replace("\t", " ").strip(" "))
    )
    while cells and not cells[-1].strip():
        cells.pop()
    return cells
