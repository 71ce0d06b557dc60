"""Which row of a table of inputs and labels is its header."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from statistics import median

from deeplo.data.formats.column_content import is_number_or_date
from deeplo.data.formats.options import ReadOptions
from deeplo.data.formats.row import TITLE_ROWS, WIDE_TITLE_ROWS, Column, Row, columns_of, is_unlike, plain

_NAME_WORDS = 3
_ENOUGH_ROWS = 5
_PAIRS_COMPARED = 50
_LETTERS_COMPARED = 30


@dataclass(frozen=True)
class Headers:
    """What a task's columns are usually called, likeliest first, in lower-case letters and digits.

    If labels are `classes`, a few values that recur, the content tells the columns apart. Otherwise the input is
    taken to come first.
    """

    inputs: Sequence[str]
    labels: Sequence[str]
    classes: bool = False


def survey_header(sample: Sequence[Row]) -> Row | None:
    """Qualtrics repeats its header as questions, and in CSV as import ids. The line is that of the last of them."""
    if len(sample) < 2 or not all("responseid" in map(plain, row.cells) for row in sample[:2]):
        return None
    last = sample[2] if len(sample) > 2 and sample[2].cell(0).startswith('{"ImportId"') else sample[1]
    return Row(last.line, sample[0].cells)


def familiar_header(
    sample: Sequence[Row], options: ReadOptions, headers: Headers, labelled: bool, extras: Sequence[str]
) -> Row | None:
    keys = (options.text_column, options.label_column if labelled else None, *extras)
    given = {plain(name) for name in keys if isinstance(name, str)} - {""}
    first = _first_full_row(sample)
    for index, row in enumerate(sample[:TITLE_ROWS]):
        if not headers.classes and sum(above.filled >= row.filled for above in sample[:index]) > WIDE_TITLE_ROWS:
            continue  # `old` and `new` are words like any other
        names = [plain(cell) for cell in row.cells]
        inputs, labels = ({n for n, name in enumerate(names) if name in of} for of in (headers.inputs, headers.labels))
        if inputs and labels and len(inputs | labels) > 1:
            return row
        if row is first and (given.intersection(names) or (inputs and not labelled)):
            return row
        if row is first and headers.classes and (inputs or labels):
            below = sample[index + 1 :]
            if not any(other.cell(n) == cell for other in below for n, cell in enumerate(row.cells) if cell):
                return row
    return next((row for row in sample[:TITLE_ROWS] if given and given <= set(map(plain, row.cells))), None)


def other_header(sample: Sequence[Row], options: ReadOptions, headers: Headers) -> Row | None:
    """A header in words that are not known, told by how it differs from the rows below."""
    first = _first_full_row(sample)
    if first is None or isinstance(options.text_column, int):
        return None
    body = [row for row in sample if row.line > first.line]
    names = [cell.strip() for cell in first.cells]
    columns = [column for column in columns_of(body, len(names)) if column.cells and names[column.number]]
    if len(body) < 2 or any(map(is_number_or_date, names)) or any(names[c.number] in c.cells for c in columns):
        return None
    if len(body) < _ENOUGH_ROWS and any(len(name.split()) > _NAME_WORDS for name in names):
        return None
    if any(all(map(is_number_or_date, column.cells)) for column in columns):
        return first
    is_header = _heads_classes(names, columns) if headers.classes else _heads_words(names, body, headers)
    return first if is_header else None


def _heads_classes(names: Sequence[str], columns: Sequence[Column]) -> bool:
    """A name that is not written like the classes below it, or single words above long texts."""
    classes = [column for column in columns if 2 * len(set(column.cells)) <= len(column.cells)]
    if any(is_unlike(names[column.number], column.cells) for column in classes):
        return True
    longest = max((median(map(len, column.cells)) for column in columns), default=0)
    return bool(classes) and all(len(name.split()) <= 1 for name in names) and longest > 1.5 * max(map(len, names))


def _heads_words(names: Sequence[str], body: Sequence[Row], headers: Headers) -> bool:
    """Names that are not spellings of one word, where one is familiar, or where the pairs below are such spellings."""
    names = [name for name in names if name]
    if len(names) < 2 or _are_alike(names):
        return False
    if {*headers.inputs, *headers.labels}.intersection(map(plain, names)):
        return True
    pairs = [[cell for cell in row.cells if cell] for row in body[:_PAIRS_COMPARED]]
    is_named = all(name[0].isupper() and len(name) > 3 for name in names)
    return is_named and 2 * sum(map(_are_alike, pairs)) > len(pairs)


def _are_alike(words: Sequence[str]) -> bool:
    words = [word.casefold()[:_LETTERS_COMPARED] for word in words[:4]]
    return any(SequenceMatcher(None, a, b).ratio() >= 0.5 for n, a in enumerate(words) for b in words[:n])


def _first_full_row(sample: Sequence[Row]) -> Row | None:
    """The first row that is no title. A title has one cell, where most rows have more."""
    has_columns = 2 * sum(row.filled > 1 for row in sample) >= len(sample)
    return next((row for row in sample[:TITLE_ROWS] if row.filled > 1 or not has_columns), None)
