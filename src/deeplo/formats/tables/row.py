"""A table's rows and columns, and the tests that tell columns apart."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from deeplo.core.errors import InputError, Notice, nearest_choices
from deeplo.core.examples import nfc
from deeplo.core.read_options import GROUP_HEADERS, ReadOptions

TITLE_ROWS = 20
WIDE_TITLE_ROWS = 3
_NUMBER = re.compile(r"[+-]?[0-9]+(?:[.,][0-9]+)?")
_DATE = re.compile(r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}(?:[ T][0-9]{1,2}:[0-9:.]+[ A-Z0-9:+-]*)?")
_FIGURE = re.compile(r"(?:n ?= ?)?[0-9][0-9., ]*(?:%| [^\W\d]+)?", re.IGNORECASE)
_TOTALS = frozenset(
    {"total", "totals", "sum", "count", "summe", "gesamt", "anzahl", "totaal", "totale", "suma", "итого", "合计"}
)


class Row(NamedTuple):
    """The cells of a row, and the line on which it starts. An empty row has no cells."""

    line: int
    cells: list[str]

    def cell(self, number: int) -> str:
        return self.cells[number] if number < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


def row_of(line: int, cells: list[str]) -> Row:
    return Row(line, cells if any(cell.strip(" \t\n") for cell in cells) else [])


def filled_down(cells: Iterable[str]) -> Iterator[str]:
    """Yield each cell of a column, or for a blank one the last that was filled."""
    above = ""
    for cell in cells:
        yield (above := cell or above)


def trimmed(cells: Iterable[str]) -> list[str]:
    """Strip each cell, and drop empty ones at the end. A no-break space stays, since it can be a token."""
    kept = [cell.strip(" \t\n") for cell in cells]
    while kept and not kept[-1]:
        kept.pop()
    return kept


@dataclass(frozen=True)
class Column:
    """A column's filled cells. `number` counts from 0; `header` is in lower-case letters and digits, or empty."""

    number: int
    header: str
    cells: Sequence[str]


def columns_of(rows: Sequence[Row], width: int, header: Sequence[str] = ()) -> list[Column]:
    """List the columns, each with its filled cells."""
    names = Row(0, list(header))
    return [
        Column(n, plain(names.cell(n)), [cell for row in rows if (cell := row.cell(n).strip())]) for n in range(width)
    ]


def is_unlike(name: str, labels: Iterable[str]) -> bool:
    """Whether `name` is none of the labels, and differs from them all in its capitals or in having spaces."""
    labels = set(labels)
    if name.lower() == name.upper() or name.casefold() in map(str.casefold, labels):
        return False
    traits = (str.isupper, str.islower, lambda text: " " in text)
    return any(all(trait(label) != trait(name) for label in labels) for trait in traits)


def plain(header: str) -> str:
    """Return a header in lower case, without spaces or punctuation."""
    return re.sub(r"[\W_]+", "", nfc(header).lower())


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_number_or_date(cell: str) -> bool:
    return is_number(cell) or _DATE.fullmatch(cell) is not None


def is_total(row: Row) -> bool:
    """Whether the row has a word such as `Total` and then only figures or formulas. Alone, the word may be a name."""
    first, *rest = [cell.strip() for cell in row.cells if cell.strip()] or [""]
    words = set(map(plain, first.split())) - {"", "grand", "number", "of", "rows", "texts", "items", "responses"}
    are_figures = all(cell[0] == "=" or _FIGURE.fullmatch(cell) for cell in rest)
    return bool(words) and words <= _TOTALS and bool(rest) and are_figures


def usual_width(rows: Iterable[list[str]]) -> int:
    """Return the commonest number of cells or, on a tie, the one that comes first."""
    widths = Counter(len(cells) for cells in rows if cells)
    return widths.most_common(1)[0][0] if widths else 0


class NoSuchColumnError(InputError):
    """A key names a column, or a tier, that the file lacks."""


def require_one_answer(names: Sequence[str], label: int | None, options: ReadOptions, path: Path) -> None:
    """Refuse an output of `predict` that still has its old labels, until the user chooses which to read."""
    headers = list(map(plain, names))
    if label is None or options.label_column is not None or "prediction" not in headers:
        return
    if headers.index("prediction") != label:
        old = (label < len(headers) and headers[label]) or label + 1
        message = "This file has both earlier labels and predictions. Choose which to learn from:"
        choices = f"dataset.label_column={old} or dataset.label_column=prediction"
        raise InputError(f"{message} {choices}.", path, key="dataset.label_column")


def named_column(columns: Sequence[Column], key: str, name: int | str | None, path: Path) -> Column | None:
    """Return the column that the setting `dataset.KEY` names, by header or by number from 1."""
    if name is None:
        return None
    for column in columns:
        if name == column.number + 1 or (column.header and plain(str(name)) == column.header):
            return column
    valid = [column.header or str(column.number + 1) for column in columns]
    message = f"dataset.{key}={name} is not one of the columns. {nearest_choices(str(name), valid)}"
    raise NoSuchColumnError(message, path, key=f"dataset.{key}")


def group_column(
    columns: Sequence[Column], taken: Collection[int | None], options: ReadOptions, path: Path, labelled: bool
) -> Column | None:
    """Return the column that `dataset.group_column` names, or else one headed like `doc_id` that is not `taken`.

    A file without labels need not have the named column.
    """
    if options.group_column is False:
        return None
    if options.group_column is None:
        free = [column for column in columns if column.cells and column.number not in taken]
        return next((column for name in GROUP_HEADERS for column in free if column.header == name), None)
    try:
        return named_column(columns, "group_column", options.group_column, path)
    except NoSuchColumnError:
        if labelled:
            raise
        return None


def group_notice(name: str | int, path: Path) -> Notice:
    message = f"Rows with one value in the column {name} stay on one side of every split."
    return Notice(f"{message} To split them freely, set dataset.group_column=false.", path)
