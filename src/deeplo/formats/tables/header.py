"""Finds the header row in a table of inputs and labels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from deeplo.core.errors import InputError, quoted
from deeplo.core.read_options import ReadOptions
from deeplo.formats.tables.row import (
    TITLE_ROWS,
    WIDE_TITLE_ROWS,
    Column,
    Row,
    columns_of,
    is_number_or_date,
    is_unlike,
    plain,
)

COMMON_CLASSES = frozenset(
    {"pos", "neg", "neu", "positive", "negative", "neutral", "yes", "no", "true", "false", "spam", "ham"}
)
_NAME_WORDS = 3
_PAIRS_COMPARED = 200
_STOPS = ".!?。।"
_CODE = re.compile(r"[^\W\d_][_\d]")  # as in col1 or fra_Latn


@dataclass(frozen=True)
class Headers:
    """What a task's columns are usually called, in lower-case letters and digits.

    The `vague` inputs and labels often mean something else, so they give way to any other familiar name. `others`
    mark a header without telling the input from the label, as the names of languages do. `classes` says that the
    labels are a few values that recur.
    """

    inputs: Sequence[str]
    labels: Sequence[str]
    classes: bool = False
    vague: Sequence[str] = ()
    others: Sequence[str] = ()

    def has_table(self, rows: Sequence[Row], options: ReadOptions, labelled: bool) -> bool:
        """Whether a sheet has the columns that the options name, or ones with clear names, and cells in them."""
        roles = [(options.text_column, self.inputs), *[(options.label_column, self.labels)] * labelled]
        wanted = [{plain(key)} if isinstance(key, str) else {*names} - {*self.vague} for key, names in roles]
        for index, row in enumerate(rows[:TITLE_ROWS]):
            found = [[n for n, cell in enumerate(row.cells) if plain(cell) in names] for names in wanted]
            if all(found):
                return all(any(below.cell(n) for below in rows[index + 1 :] for n in numbers) for numbers in found)
        return False


def find_header(
    rows: Sequence[Row], options: ReadOptions, headers: Headers, labelled: bool, extras: Sequence[str], path: Path
) -> Row | None:
    """Find the header among non-empty rows. If the first could be a header or an example, raise an error."""
    if not rows or rows[0].line == 0:
        return next(iter(rows), None)
    if options.header is False:
        return None
    has_columns = 2 * sum(row.filled > 1 for row in rows) >= len(rows)
    first = next((row for row in rows[:TITLE_ROWS] if row.filled > 1 or not has_columns), rows[0])
    if options.header is not None and options.header is not True:
        if (header := next((row for row in rows if row.line == options.header), None)) is None:
            message = f"dataset.header={options.header} names a line on which no row starts. Count lines from 1."
            raise InputError(message, path, key="dataset.header")
        return header
    if header := _survey_header(rows) or _familiar_header(rows, first, options, headers, labelled, extras):
        return header
    if options.header:
        return first
    body = [row for row in rows if row.line > first.line]
    if isinstance(options.text_column, int) or len(body) < 2:
        return None
    verdict = _is_header(first, body, headers)
    if verdict is None and labelled and not isinstance(options.text_column, str):
        shown = " and ".join(quoted(cell) for cell in [cell for cell in first.cells if cell.strip()][:2])
        key = "dataset.header" if headers.classes else "dataset.text_column"
        advice = "set dataset.header=true" if headers.classes else f"name the input's column with {key}=NAME"
        message = f"{shown} could be a header or an example. For a header, {advice}; otherwise dataset.header=false."
        raise InputError(message, path, first.line, key=key)
    return first if verdict or (verdict is None and isinstance(options.text_column, str)) else None


def _survey_header(rows: Sequence[Row]) -> Row | None:
    """Find a Qualtrics header, which is followed by questions and import ids. Give it the line of the last of them."""
    if len(rows) < 2 or not all("responseid" in map(plain, row.cells) for row in rows[:2]):
        return None
    last = rows[2] if len(rows) > 2 and rows[2].cell(0).startswith('{"ImportId"') else rows[1]
    return Row(last.line, rows[0].cells)


def _familiar_header(
    rows: Sequence[Row], first: Row, options: ReadOptions, headers: Headers, labelled: bool, extras: Sequence[str]
) -> Row | None:
    keys = (options.text_column, options.label_column if labelled else None, *extras)
    given = {plain(name) for name in keys if isinstance(name, str)} - {""}
    familiar = {*headers.inputs, *headers.labels, *headers.others}
    for index, row in enumerate(rows[:TITLE_ROWS]):
        if not headers.classes and sum(above.filled >= row.filled for above in rows[:index]) > WIDE_TITLE_ROWS:
            continue  # `old` and `new` are words like any other
        names = {plain(cell) for cell in row.cells}
        inputs, labels = names.intersection(headers.inputs), names.intersection(headers.labels)
        if (inputs and labels) or (not names.isdisjoint(headers.others) and len(names & familiar) > 1):
            return row
        if row is first and (given & names or (inputs and not labelled)):
            return row
        if row is first and headers.classes and (inputs or labels):
            below = (other for other in rows[index + 1 :] if other.cells != row.cells)
            if not any(other.cell(n) == cell for other in below for n, cell in enumerate(row.cells) if cell):
                return row
    return next((row for row in rows[:TITLE_ROWS] if given and given <= set(map(plain, row.cells))), None)


def _is_header(first: Row, body: Sequence[Row], headers: Headers) -> bool | None:
    """Whether a first row of unfamiliar words is a header. None if that cannot be told."""
    names = [cell.strip() for cell in first.cells]
    columns = [column for column in columns_of([row for row in body if row != first], len(names)) if column.cells]
    numeric = [column for column in columns if all(map(is_number_or_date, column.cells))]
    if len(numeric) < len(names) > 1 and names == [str(number) for number in range(len(names))]:
        return True  # pandas numbers the columns that have no names
    if any(map(is_number_or_date, names)):
        return False
    if any(names[column.number] and len(column.cells) > 1 for column in numeric):
        return True
    named = [column for column in columns if names[column.number]]
    if headers.classes:
        return _heads_classes(names, named)
    if any(names[column.number] in column.cells for column in named):
        return False
    return _heads_pairs(names, named, body, headers)


def _heads_classes(names: Sequence[str], columns: Sequence[Column]) -> bool | None:
    """Whether this is a header: no if its class recurs, yes if it has one word over sentences and an unusual class."""
    counts = {column.number: Counter(map(plain, column.cells)) for column in columns}
    if any(plain(names[n]) in values or names[n].lower() in COMMON_CLASSES for n, values in counts.items()):
        return False
    classes = [c for c in columns if 3 * len(counts[c.number]) <= 2 * len(c.cells)]
    if not classes:
        return False
    over_sentences = any(" " not in names[c.number] and all(" " in cell for cell in c.cells) for c in columns)
    return True if over_sentences and any(is_unlike(names[c.number], c.cells) for c in classes) else None


def _heads_pairs(cells: Sequence[str], columns: Sequence[Column], body: Sequence[Row], headers: Headers) -> bool | None:
    """Whether the row is a header. Two spellings of a word are not; short cells unlike the pairs below may be."""
    names = [cells[column.number] for column in columns]
    if len(names) < 2 or any(len(name.split()) > _NAME_WORDS or name[-1] in _STOPS for name in names):
        return False
    familiar = {*headers.inputs, *headers.labels}
    below = [cell for column in columns for cell in column.cells]
    if all(map(_CODE.search, names)) and not any(map(_CODE.search, below)):
        return None
    if all(" " in name and not familiar.isdisjoint(name.lower().split()) for name in names):
        return None
    rows = [[row.cell(column.number) for column in columns] for row in body[:_PAIRS_COMPARED]]
    spellings = sum(_are_alike(*row[-2:]) for row in rows)
    if len(names) == 2 and (names[0] == names[1] or (spellings and _are_alike(*names))):
        return False
    if familiar.intersection(map(plain, names)):
        return True
    are_long = all(len(name) > 3 for name in names)
    are_words = all(" " not in name and (name.isascii() or name.istitle()) for name in names)
    signs = (
        are_long and 4 * spellings >= 3 * len(rows),
        are_long and all(name[0].isupper() for name in names) and 2 * sum(c[0].isupper() for c in below) < len(below),
        are_words and 2 * sum(" " in "".join(row) for row in rows) > len(rows),
        all(name.isupper() for name in names) and not any(map(str.isupper, below)),
        all(cell[-1] in _STOPS for cell in below),
        len({name.isascii() for name in names}) == 1
        and any(all(cell.isascii() != names[0].isascii() for cell in column.cells) for column in columns),
    )
    return None if any(signs) else False


def _are_alike(first: str, second: str) -> bool:
    """Whether half of the letters agree, accents aside."""
    one, other = (re.sub(r"\W", "", unicodedata.normalize("NFKD", word[:30]).casefold()) for word in (first, second))
    return SequenceMatcher(None, one, other).ratio() >= 0.5
