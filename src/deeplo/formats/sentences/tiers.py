"""The shape of an interlinear sheet: which columns are its margin, and which rows make up each sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from deeplo.formats.sentences.running_text import split_words
from deeplo.formats.sentences.token_headers import LABEL_HEADERS, WORD_HEADERS
from deeplo.formats.sentences.token_table import ChooseLabels
from deeplo.formats.tables.row import Column, Row, plain

# The short names are the field markers of Toolbox; "Word Cat." and "Lex. Gram. Info." are FieldWorks'.
WORD_TIERS = (*WORD_HEADERS, "tx", "t", "wd", "transcription", "sentence")
POS_TIERS = frozenset({"ps", "p", "wordcat", "wordcategory", "lexgraminfo", "category"})
UNTAGGED_TIERS = frozenset(
    {"ge", "gl", "g", "gloss", "glosses", "wordgloss", "lexgloss", "mb", "m", "morphemes", "lemma", "lemmas"}
    | {"ft", "f", "free", "translation", "freetranslation", "nt", "note", "notes", "ref", "confidence"}
)
FAMILIAR_TIERS = frozenset({*WORD_TIERS, *LABEL_HEADERS, *POS_TIERS, *UNTAGGED_TIERS})
_REGULAR_SHARE = 0.6  # of the sentences; in the others, the reader then names the slip
_MOST_TIERS = 12
_LONGEST_PERIOD = 8


class Tier(NamedTuple):
    """A row without its margin. `name` is empty where rows have none."""

    line: int
    name: str
    cells: list[str]

    @property
    def is_wide(self) -> bool:
        return sum(map(bool, self.cells)) > 1

    @property
    def is_free(self) -> bool:
        """Whether this is one running text, such as a translation or a title."""
        return not self.is_wide and any(" " in cell for cell in self.cells)

    def lines_up_with(self, words: "Tier") -> bool:
        """Whether this ends where the words do, or only the punctuation after them has nothing beneath it."""
        rest = "".join(words.cells[len(self.cells) :])
        return len(self.cells) <= len(words.cells) and not any(map(str.isalnum, rest))


@dataclass(frozen=True)
class Grid:
    """A sheet's layout. Words start in column `start` (from 0), or with `is_spaced` are all in that column.

    `period` is the number of rows in a sentence, where nothing else shows its end.
    """

    first_line: int = 0
    start: int = 0
    number_column: int | None = None
    name_column: int | None = None
    is_spaced: bool = False
    period: int | None = None

    def blocks(self, rows: Iterable[Row]) -> Iterator[list[Tier]]:
        """Yield each sentence's tiers. A sentence ends at a new number, a repeated tier name, or else an empty row."""
        block: list[Tier] = []
        number = ""
        for row in (row for row in rows if row.line >= self.first_line):
            tier = self._tier(row)
            previous, number = number, ("" if self.number_column is None else row.cell(self.number_column)) or number
            is_repeated = tier.name and any(plain(tier.name) == plain(other.name) for other in block)
            follows_heading = self.period and tier.is_wide and not any(other.is_wide for other in block)
            is_gap = not row.cells and self.name_column is None
            if block and (is_gap or number != previous or is_repeated or len(block) == self.period):
                yield block
                block = []
            elif follows_heading:
                block = []
            if tier.cells and not (self.period and tier.is_free):
                block.append(tier)
        if block:
            yield block

    def _tier(self, row: Row) -> Tier:
        cells = row.cells[self.start :]
        name = "" if self.name_column is None else _name(row.cell(self.name_column))
        return Tier(row.line, name, split_words(" ".join(cells), "spaces") if self.is_spaced else cells)


def find_grid(sample: Sequence[Row]) -> Grid:
    """Return the shape that the rows have, supposing that they are interlinear."""
    filled = [row for row in sample if row.cells]
    wide = [row for row in filled if row.filled > 1]
    grid = Grid()
    if wide and _counts_words(wide[0]):
        grid = Grid(wide.pop(0).line + 1)
    if 4 * len(wide) >= len(filled) > 0:
        grid = _with_margin(grid, wide)
    tiers = [tier for block in grid.blocks(sample) for tier in block]
    if 2 * sum(tier.is_free for tier in tiers) > len(tiers) > 10 * sum(tier.is_wide for tier in tiers):
        grid = replace(grid, is_spaced=True)
    if grid.name_column is not None or grid.number_column is not None:
        return grid
    blocks = [block for block in grid.blocks(sample) if any(tier.is_wide for tier in block)]
    if grid.is_spaced and len(blocks) > 1 and len(blocks[0]) == 1 < len(blocks[1]):  # a title
        grid = replace(grid, first_line=blocks.pop(0)[0].line + 1)
    if len(blocks) > 1 and median(map(len, blocks)) <= _MOST_TIERS:
        return grid
    return replace(grid, period=_period([tier for block in blocks for tier in block if tier.is_wide]))


def is_aligned(block: Sequence[Tier]) -> bool:
    return all(tier.lines_up_with(block[0]) for tier in block[1:])


def parses_as_interlinear(grid: Grid, blocks: Sequence[Sequence[Tier]], choose: ChooseLabels | None) -> bool:
    """Whether the rows can only be an interlinear sheet, and not a table with a token in each.

    Familiar names of tiers settle it, and so do well-known tags that run down a column or along the rows. Otherwise
    the sentences must differ in length, while each has equally many rows that line up with each other.
    """
    stacks = [wide for block in blocks if (wide := [tier for tier in block if tier.is_wide])]
    if not stacks or 2 * sum(has_familiar_names(tier.name for tier in stack) for stack in stacks) > len(stacks):
        return bool(stacks)
    columns = _columns_of(stacks)
    if all(map(str.isdecimal, columns[0].cells)) or (choose and choose(columns, None)):
        return False  # each row is a token, with its number or its tag
    height = Counter(map(len, stacks)).most_common(1)[0][0]
    regular = [stack for stack in stacks if len(stack) == height and is_aligned(stack)]
    if len(regular) < _REGULAR_SHARE * len(stacks) and grid.name_column is None:  # a named tier may be left out
        return False
    widths = {len(stack[0].cells) for stack in regular}
    if choose and max(widths, default=0) > 2 and choose(_lower_tiers_of(regular), None):
        return True
    if len(regular) < 3 or len(widths) < 2 or max(widths) < 3 or (grid.is_spaced and not choose):
        return False  # rows of spaced words without labels are also the shape of running text
    if height == 1:
        is_parted = grid.period is None and all(all(stack[0].cells) for stack in stacks)
        return not choose and is_parted and (grid.number_column is None or any(len(block) > 1 for block in blocks))
    return True


def _columns_of(stacks: Sequence[Sequence[Tier]]) -> list[Column]:
    rows = [tier.cells for stack in stacks for tier in stack]
    return [Column(number, "", [cells[number] for cells in rows]) for number in range(min(map(len, rows)))]


def _lower_tiers_of(stacks: Sequence[Sequence[Tier]]) -> list[Column]:
    tiers = enumerate(zip(*stacks, strict=True))
    return [Column(n, "", [cell for tier in rows for cell in tier.cells if cell]) for n, rows in tiers if n]


def has_familiar_names(names: Iterable[str]) -> bool:
    """Whether these name the words and some other tier."""
    found = set(map(plain, names))
    return bool(found.intersection(WORD_TIERS)) and bool(found & (LABEL_HEADERS | POS_TIERS | UNTAGGED_TIERS))


def _name(cell: str) -> str:
    """Return a tier's name without the sentence's number, as in `Words 12`."""
    return re.sub(r"^[\d\W]+|\s+\d+\W*$|:$", "", cell)


def _counts_words(row: Row) -> bool:
    """Whether this is a header such as `Tier, Word 1, Word 2, Word 3`."""
    numbers = [int(found[1]) for cell in row.cells if (found := re.fullmatch(r"\D*([0-9]{1,5})", cell))]
    return len(numbers) >= max(3, len(row.cells) - 2) and numbers == list(range(1, len(numbers) + 1))


def _with_margin(grid: Grid, rows: Sequence[Row]) -> Grid:
    for column in range(min((len(row.cells) for row in rows), default=0)):
        cells = [cell for row in rows if (cell := row.cell(column))]
        if cells and grid.name_column is None and _holds_names(rows, column):
            grid = replace(grid, name_column=column)
        elif cells and grid.number_column is None and _holds_ids(cells, len(rows)):
            grid = replace(grid, number_column=column)
        elif cells:
            break
        grid = replace(grid, start=column + 1)
    return grid


def _holds_ids(cells: Sequence[str], rows: int) -> bool:
    """Whether these are sentence ids. Token numbers differ: they fill every row, change with each, and restart."""
    changes = all(cell == "1" or above != cell for above, cell in pairwise(cells[1:]))
    if len(cells) == rows and changes and "1" in cells[cells.index("2") if "2" in cells else 0 :]:
        return False
    return 4 * sum(any(map(str.isdigit, cell)) for cell in cells) > 3 * len(cells)


def _holds_names(rows: Sequence[Row], column: int) -> bool:
    """Whether this column names tiers. Unfamiliar names must be equally frequent, and not recur in their own rows."""
    rows = [row for row in rows if len(row.cells) > column + 2] or rows  # a translation may be left out
    names = [plain(_name(row.cell(column))) for row in rows]
    counts = Counter(filter(None, names))
    if 5 * counts.total() < 4 * len(rows) or len(counts) > _MOST_TIERS:
        return False
    known = sum(n for name, n in counts.items() if name in FAMILIAR_TIERS)
    if counts.keys() & WORD_TIERS and 2 * known > len(rows):
        return True
    regular = [n for n in counts.values() if n > 1 and 2 * n > max(counts.values())]
    recurs = sum(row.cell(column) in row.cells[column + 1 :] for row in rows)
    return (
        sum(regular) > 2
        and (len(regular) > 1 or len(counts) == 1)
        and 4 * sum(regular) >= 3 * len(rows)
        and 20 * recurs <= len(rows)
    )


def _period(rows: Sequence[Tier]) -> int:
    """Return the smallest number of rows that line up in every group of that many, or 1 if there is none."""
    for period in range(2, _LONGEST_PERIOD + 1):
        groups = [rows[start : start + period] for start in range(0, len(rows) - period + 1, period)]
        if groups and all(map(is_aligned, groups)):
            return period
    return 1
