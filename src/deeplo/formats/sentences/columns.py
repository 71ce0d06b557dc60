"""Column files: a token on each line, and an empty line after each sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from deeplo.core.spans import OUTSIDE, is_span_tag
from deeplo.formats.tables.delimited import unquoted_lines
from deeplo.formats.tables.row import Row, is_unlike, trimmed, usual_width
from deeplo.formats.text_file import TextFile

DOCUMENT_START = "-DOCSTART-"
METADATA = re.compile(r"# ?[\w.:\[\]-]+(?: \w+)? =(?: |$)|# ?new(?:doc|par)\b")
_SAMPLE_LINES = 2000
_SPACES = re.compile(" +")
_NEW_DOCUMENT = re.compile(r"# ?(?:newdoc|begin document)\b|# ?(?:\w+:)?doc(?:ument)?_id = ")
_COLUMN_NAMES = re.compile(r"# ?global\.columns = (.*)")


def read_rows(file: TextFile) -> Iterator[Row]:
    """Yield the rows of a column file, without its comments. An empty cell is kept if it has its tab."""
    lines = unquoted_lines(file)
    start = list(islice(lines, _SAMPLE_LINES))
    shape = _Shape.of([line for _, line in start])
    starts_sentence = True
    for number, line in chain(start, lines):
        cells = shape.split(line)
        if names := _COLUMN_NAMES.match(line):
            yield Row(number, names[1].split())
        elif _NEW_DOCUMENT.match(line):
            yield Row(number, [DOCUMENT_START])
        elif not (line.startswith("#") and shape.is_comment(line, starts_sentence)):
            starts_sentence = not cells
            yield Row(number, cells)


@dataclass(frozen=True)
class _Shape:
    """What the lines of tokens have in common. With `has_padding`, several tabs in a row are one separator."""

    has_tabs: bool
    has_padding: bool
    width: int
    is_numbered: bool
    last_cells: frozenset[str]

    @classmethod
    def of(cls, lines: Sequence[str]) -> "_Shape":
        filled = [line for line in lines if line.strip() and not (METADATA.match(line) or DOCUMENT_START in line)]
        tokens = [line for line in filled if not line.startswith("#")] or filled
        has_tabs = bool(tokens) and 2 * sum("\t" in line.lstrip(" \t") for line in tokens) >= len(tokens)
        rows = [cells for line in tokens if (cells := _split(line, has_tabs))]
        packed = [[cell for cell in cells if cell] for cells in rows]
        has_padding = len(set(map(len, rows))) > 1 and len({len(cells) for cells in packed if len(cells) > 1}) == 1
        rows = packed if has_padding else [trimmed(cells) for cells in rows]
        outside = [cells for cells in rows if not has_tabs and cells[-1] == OUTSIDE]  # their labels have no spaces
        width = usual_width(outside or [cells for cells in rows if len(cells) > 1] or rows)
        is_numbered = width > 1 and all(cells[0][:1].isdecimal() for cells in rows[1:]) and len(rows) > 2
        return cls(has_tabs, has_padding, width, is_numbered, frozenset(cells[-1] for cells in rows))

    def split(self, line: str) -> list[str]:
        cells = _split(line, self.has_tabs)
        if self.has_padding and len(packed := [cell for cell in cells if cell]) > 1:
            return packed
        label = cells[self.width - 1 :]
        if not self.has_tabs and len(label) > 1 and is_span_tag(label[0]) and label[0] != OUTSIDE:
            return cells if any(map(is_span_tag, label[1:])) else [*cells[: self.width - 1], " ".join(label)]
        return cells

    def is_comment(self, line: str, starts_sentence: bool) -> bool:
        """Whether the line lacks a token's columns. A leading # is not enough, since a token can start with it."""
        cells = self.split(line)
        if METADATA.match(line) or self.is_numbered or cells[0].startswith("# "):
            return True
        if self.width == 1:
            return line.startswith("# ") and len(trimmed(cells)) > 1
        last = line.split()[-1]
        if last in self.last_cells or (self.has_tabs and len(cells) >= self.width and len(trimmed(cells)) == 1):
            return False
        if len(trimmed(cells)) == self.width:
            is_word = last.isalpha() and not last.isupper() and is_unlike(last, self.last_cells)
            return not self.has_tabs and cells[0] == "#" and is_word
        return starts_sentence or len(line.split()) > 1


def has_tabs_between_words(file: TextFile) -> bool:
    """Whether over a quarter of the lines have tabs. An interlinear sheet's titles and translations have none."""
    sample = [line.strip() for _, line in islice(file.lines(), _SAMPLE_LINES) if line.strip()]
    return 4 * sum("\t" in line for line in sample) > len(sample)


def ragged_rows(file: TextFile) -> Iterator[Row]:
    """Split at tabs, taking care that two quotation marks that are words are not read as one quoted cell."""
    is_bare = any('"' in line.split("\t") for _, line in file.lines())
    return (Row(number, _split(line, True)) for number, line in (file.lines() if is_bare else unquoted_lines(file)))


def _split(line: str, has_tabs: bool) -> list[str]:
    """Split at tabs if the file has them, so that a token may hold spaces; otherwise at spaces."""
    cells = line.split("\t") if has_tabs else _SPACES.split(line.replace("\t", " ").strip(" "))
    return [cell.strip(" \n") for cell in cells] if trimmed(cells) else []
