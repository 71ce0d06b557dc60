"""Columns that show where sentences end in a table of tokens without empty rows."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from deeplo.formats.tables.row import Column

_SENTENCE_AND_TOKEN = re.compile(r"(.*[0-9])[._:-][0-9]+")


def counts_up(cells: Sequence[str]) -> bool:
    """Whether this is a column of token or sentence numbers. Only a sentence's first token may have one."""
    filled = [cell for cell in cells if cell]
    if not filled or not all(cell.isdecimal() and len(cell) < 10 for cell in filled):
        return False
    return all(after <= 1 or after - before in (0, 1) for before, after in pairwise(map(int, filled)))


def restarts(cells: Sequence[str]) -> bool:
    """Whether these are the tokens' positions in their sentences."""
    return all(cells) and counts_up(cells) and any(after < before for before, after in pairwise(map(int, cells)))


def sentence_id(cell: str, has_positions: bool = False) -> str:
    """Normalize an id, so that 1, 01, 1.0 and other scripts' 1 are equal. With `has_positions`, so are 1.1 and 1.2."""
    if has_positions and (found := _SENTENCE_AND_TOKEN.fullmatch(cell)):
        return found[1]
    digits = cell.removesuffix(".0")
    return str(int(digits)) if digits.isdecimal() and len(digits) < 20 else cell


def holds_positions(column: Column) -> bool:
    """Whether each token has an id of its own that starts with its sentence's: 1.1, 1.2, 2.1."""
    return all(map(_SENTENCE_AND_TOKEN.fullmatch, column.cells)) and 2 * len(set(column.cells)) > len(column.cells)


def sentences_named(column: Column) -> int:
    """Count the sentences that the column marks, each by a run of one id with a digit. Return 0 for other columns."""
    has_positions = holds_positions(column)
    runs = [name for name, _ in groupby(sentence_id(cell, has_positions) for cell in column.cells if cell)]
    are_ids = bool(column.cells[0]) and all(any(map(str.isdigit, name)) for name in runs)
    return len(runs) if are_ids and 1 < len(runs) == len(set(runs)) < len(column.cells) else 0
