"""Where a table's header is, and which columns hold the inputs and the labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import median
from typing import NamedTuple

from deeplo.data.errors import InputError, Notice, quoted
from deeplo.data.formats.column_content import by_content, is_number
from deeplo.data.formats.options import ReadOptions
from deeplo.data.formats.row import Column, Row, named_column, plain, usual_width
from deeplo.data.formats.tables import Table

_SAMPLE_ROWS = 5000
_TITLE_ROWS = 20


@dataclass(frozen=True)
class Headers:
    """What a task's columns are usually called, likeliest first, in lower-case letters and digits.

    If labels are `classes`, a few values that recur, the content tells the columns apart. Otherwise the input is
    taken to come first.
    """

    inputs: Sequence[str]
    labels: Sequence[str]
    classes: bool = False


class Pair(NamedTuple):
    """An input and its label, without the spaces around them. One that is missing is empty."""

    line: int
    input: str
    label: str


@dataclass(frozen=True)
class Layout:
    """Column numbers count from 0. `facts` and `notices` include the table's."""

    table: Table
    header: Row | None
    width: int
    input: int
    label: int | None
    facts: dict[str, str | int]
    notices: list[Notice]

    def rows(self) -> Iterator[Row]:
        """The rows below the header, empty ones too. A cell too many is an error, since it shifts the others."""
        can_shift = self.table.format in ("csv", "tsv")
        for row in self.table.rows():
            if self.header is not None and row.line <= self.header.line:
                continue
            if self.header is not None and self.header.line and row.cells == self.header.cells:  # files were joined
                continue
            if can_shift and any(cell.strip() for cell in row.cells[self.width :]):
                raise InputError(
                    f"This row has {len(row.cells)} columns, and the others have {self.width}. "
                    "Put quotation marks round a text that holds the delimiter, or take the delimiter out.",
                    self.table.path,
                    row.line,
                )
            yield row

    def pairs(self) -> Iterator[Pair]:
        for row in self.rows():
            if row.cells:
                label = "" if self.label is None else row.cell(self.label).strip()
                yield Pair(row.line, row.cell(self.input).strip(), label)


def find_layout(table: Table, options: ReadOptions, headers: Headers, labelled: bool = True) -> Layout:
    """Columns that the options name come first, then those with a familiar header, then a guess from the content."""
    sample = list(islice((row for row in table.rows() if row.cells), _SAMPLE_ROWS))
    notices = list(table.notices)
    header = sample[0] if sample and table.format == "jsonl" else _familiar_header(sample, options, headers, labelled)
    if header is None and (header := _other_header(table, sample, options, headers, labelled)) is not None:
        message = "This row is read as a header. If it is an example, give dataset.text_column as a number."
        notices.append(Notice(message, table.path, header.line))
    above = [] if header is None else [row for row in sample if row.line < header.line]
    if skipped := next((row for row in above if _filled(row) > 1), None):
        notices.append(Notice("This row stands above the header, and is not read.", table.path, skipped.line))
    body = sample if header is None else sample[len(above) + 1 :]
    if not body:
        return Layout(table, header, 0, 0, None, table.facts, notices)
    columns = _columns(body, header, table)
    text, label = _pick(columns, table, options, headers, labelled, body[0].line, notices)
    facts = dict(table.facts)
    for key, column in (("text_column", text), ("label_column", label)):
        if column is not None:
            facts[key] = (header and header.cell(column.number).strip()) or column.number + 1
    return Layout(table, header, len(columns), text.number, None if label is None else label.number, facts, notices)


def _columns(body: Sequence[Row], header: Row | None, table: Table) -> list[Column]:
    width = len(header.cells) if header else usual_width(row.cells for row in body if len(row.cells) > 1) or 1
    if table.format == "xlsx":
        width = max(width, *(len(row.cells) for row in body))
    return [
        Column(n, plain(header.cell(n)) if header else "", [cell for row in body if (cell := row.cell(n).strip())])
        for n in range(width)
    ]


def _pick(
    columns: Sequence[Column],
    table: Table,
    options: ReadOptions,
    headers: Headers,
    labelled: bool,
    line: int,
    notices: list[Notice],
) -> tuple[Column, Column | None]:
    text = named_column(columns, "text_column", options.text_column, table.path)
    label = named_column(columns, "label_column", options.label_column, table.path) if labelled else None
    if text is not None and text is label:
        raise InputError("dataset.text_column and dataset.label_column name the same column. Change one.", table.path)
    text = text or _with_header(columns, headers.inputs, label)
    label = label or _with_header(columns, headers.labels, text)
    try:
        text, label, doubt = by_content(columns, text, label, headers.classes, labelled)
    except InputError as error:
        raise InputError(error.message, table.path, line) from None
    if doubt is not None:
        message = (
            f"Column {text.number + 1} is read as the text, and column {doubt.number + 1} "
            f"({quoted(doubt.cells[0])}) is not. To choose, set dataset.text_column."
        )
        notices.append(Notice(message, table.path, line))
    return text, label


def _with_header(columns: Sequence[Column], names: Sequence[str], taken: Column | None) -> Column | None:
    return next((each for name in names for each in columns if each.header == name and each is not taken), None)


def _familiar_header(sample: Sequence[Row], options: ReadOptions, headers: Headers, labelled: bool) -> Row | None:
    keys = (options.text_column, options.label_column if labelled else None)
    given = {plain(name) for name in keys if isinstance(name, str)} - {""}
    first = _first_full_row(sample)
    for row in sample[:_TITLE_ROWS]:
        names = [plain(cell) for cell in row.cells]
        inputs, labels = ({n for n, name in enumerate(names) if name in of} for of in (headers.inputs, headers.labels))
        if inputs and labels and len(inputs | labels) > 1:
            return row
        if row is first and (given.intersection(names) or (inputs and not labelled)):
            return row
        if row is first and headers.classes and (inputs or labels):
            below = [other for other in sample if other.line > row.line]
            if not any(other.cell(n) == cell for other in below for n, cell in enumerate(row.cells) if cell):
                return row
    return next((row for row in sample[:_TITLE_ROWS] if given and given <= set(map(plain, row.cells))), None)


def _other_header(
    table: Table, sample: Sequence[Row], options: ReadOptions, headers: Headers, labelled: bool
) -> Row | None:
    """A header in words that are not known: short names above numbers, or above long texts and recurring classes."""
    first = _first_full_row(sample)
    if first is None or isinstance(options.text_column, int):
        return None
    body = [row for row in sample if row.line > first.line]
    if len(body) < 2 or any(len(cell.split()) > 3 or is_number(cell.strip()) for cell in first.cells):
        return None
    columns = [column for column in _columns(body, None, table) if column.cells]
    if any(first.cell(column.number).strip() in column.cells for column in columns):
        return None
    if any(first.cell(column.number) and all(map(is_number, column.cells)) for column in columns):
        return first
    has_classes = headers.classes and any(2 * len(set(column.cells)) <= len(column.cells) for column in columns)
    longest = max((median(map(len, column.cells)) for column in columns), default=0)
    is_single_words = all(len(cell.split()) <= 1 for cell in first.cells)
    return first if has_classes and is_single_words and longest > 1.5 * max(map(len, first.cells)) else None


def _first_full_row(sample: Sequence[Row]) -> Row | None:
    """The first row that is no title. A title has one cell, where most rows have more."""
    has_columns = 2 * sum(_filled(row) > 1 for row in sample) >= len(sample)
    return next((row for row in sample[:_TITLE_ROWS] if _filled(row) > 1 or not has_columns), None)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)
