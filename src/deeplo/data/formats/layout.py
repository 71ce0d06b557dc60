"""Which rows and columns of a table hold the inputs and the labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile
from typing import NamedTuple

from deeplo.data.errors import InputError, Notice, quoted
from deeplo.data.formats.column_content import Doubt, by_content, hardly_varies, holds_sentences, holds_words
from deeplo.data.formats.header import Headers, familiar_header, other_header, survey_header
from deeplo.data.formats.options import ReadOptions
from deeplo.data.formats.row import (
    Column,
    Row,
    columns_of,
    group_column,
    group_notice,
    named_column,
    plain,
    unused_predictions,
    usual_width,
)
from deeplo.data.formats.spreadsheet import NoResult
from deeplo.data.formats.tables import Table
from deeplo.data.formats.text_file import TextFile

_SAMPLE_ROWS = 5000


class Pair(NamedTuple):
    """An input and its label, without the spaces around them. One that is missing is empty."""

    line: int
    input: str
    label: str
    extras: tuple[str, ...] = ()
    group: str = ""


@dataclass(frozen=True)
class Layout:
    """Column numbers count from 0. `facts` and `notices` include the table's. `extras` are by their given names."""

    table: Table
    header: Row | None
    width: int
    input: int
    label: int | None
    facts: dict[str, str | int]
    notices: list[Notice]
    extras: dict[str, int] = field(default_factory=dict)
    group: int | None = None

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
                sides = row.cell(self.input).strip(), self.label_of(row).strip()
                yield Pair(row.line, *sides, self.extras_of(row), self.group_of(row))

    def label_of(self, row: Row) -> str:
        label = "" if self.label is None else row.cell(self.label)
        return "" if isinstance(label, NoResult) else label

    def group_of(self, row: Row) -> str:
        return "" if self.group is None else row.cell(self.group).strip()

    def require_separators(self, row: Row) -> None:
        """A row of CSV or TSV that ends before its input or label has lost a separator, and is not just unlabelled."""
        if self.table.format in ("csv", "tsv") and 0 < len(row.cells) <= max(self.input, self.label or 0):
            message = f"{quoted(row.cells[0])} lacks a column. Add it, separated as on the other rows, or drop the row."
            raise InputError(message, self.table.path, row.line)

    def extras_of(self, row: Row) -> tuple[str, ...]:
        return tuple(row.cell(number).strip() for number in self.extras.values())


def line_layout(file: TextFile, file_format: str = "text") -> Layout:
    """The file as one column of inputs, with a row for each line."""
    facts: dict[str, str | int] = {"format": file_format, "encoding": file.encoding}
    table = Table(file.path, lambda: (Row(number, [line]) for number, line in file.lines()), facts, [])
    return Layout(table, None, 1, 0, None, facts, [])


def find_layout(
    table: Table, options: ReadOptions, headers: Headers, labelled: bool = True, extras: Sequence[str] = ()
) -> Layout:
    """Columns that the options name come first, then those with a familiar header, then a guess from the content.

    `extras` are the headers of further columns to read, which are never taken for the input or the label.
    """
    sample = list(islice((row for row in table.rows() if row.cells), _SAMPLE_ROWS))
    notices = list(table.notices)
    header = sample[0] if sample and table.format == "jsonl" else survey_header(sample)
    header = header or familiar_header(sample, options, headers, labelled, extras)
    if header is None and (header := other_header(sample, options, headers)) is not None:
        message = "This row is read as a header. If it is an example, give dataset.text_column as a number."
        notices.append(Notice(message, table.path, header.line))
    above = [] if header is None else list(takewhile(lambda row: row.cells != header.cells, sample))
    if skipped := next((row for row in above if row.filled > 1), None):
        notices.append(Notice("This row stands above the header, and is not read.", table.path, skipped.line))
    body = [row for row in sample if header is None or row.line > header.line]
    if not body:
        return Layout(table, header, 0, 0, None, table.facts, notices)
    columns = _columns(body, header, table)
    found = {name: c.number for name in extras for c in columns if c.header == plain(name) != ""}
    others = [column for column in columns if column.number not in found.values()] or columns
    text, label, doubts = _pick(others, table, options, headers, labelled, body[0].line)
    notices += doubts
    facts = dict(table.facts)
    label_number = None if label is None else label.number
    group = group_column(columns, (text.number, label_number), options, table.path, labelled)
    for key, column in (("text_column", text), ("label_column", label), ("group_column", group)):
        if column is not None:
            facts[key] = (header and header.cell(column.number).strip()) or column.number + 1
    if group is not None and labelled and options.group_column is None:
        notices.append(group_notice(facts["group_column"], table.path))
    notices += unused_predictions(header.cells if header else (), label_number, options, table.path)
    return Layout(table, header, len(columns), text.number, label_number, facts, notices, found, group and group.number)


def _columns(body: Sequence[Row], header: Row | None, table: Table) -> list[Column]:
    width = len(header.cells) if header else usual_width(row.cells for row in body if len(row.cells) > 1) or 1
    if table.format == "xlsx":
        width = max(width, *(len(row.cells) for row in body))
    return columns_of(body, width, header.cells if header else ())


def _pick(
    columns: Sequence[Column], table: Table, options: ReadOptions, headers: Headers, labelled: bool, line: int
) -> tuple[Column, Column | None, list[Notice]]:
    text = named_column(columns, "text_column", options.text_column, table.path)
    label = named_column(columns, "label_column", options.label_column, table.path) if labelled else None
    if text is not None and text is label:
        raise InputError("dataset.text_column and dataset.label_column name the same column. Change one.", table.path)
    texts = [] if text else _with_header(columns, headers.inputs, label)
    text = text or _first_varied(texts, columns, label, headers)
    labels = [] if label else _with_header(columns, headers.labels, text)
    try:
        text, label, doubts = by_content(columns, text, label or next(iter(labels), None), headers.classes, labelled)
    except InputError as error:
        raise InputError(error.message, table.path, line) from None
    for role, chosen, others, names in (
        ("text", text, texts, headers.inputs),
        ("label", label, labels, headers.labels),
    ):
        if chosen is not None and chosen.header != names[0]:
            rivals = [c for c in others if c.cells and c not in (text, label) and c.header != "prediction"]
            doubts += [Doubt(role, chosen, rival) for rival in rivals]
    one_for_each_role = {doubt.role: doubt for doubt in reversed(doubts)}
    return text, label, [Notice(str(doubt), table.path, line) for doubt in one_for_each_role.values()]


def _first_varied(
    texts: Sequence[Column], columns: Sequence[Column], label: Column | None, headers: Headers
) -> Column | None:
    """A survey's `Question` or an edition's `Source` has a familiar header, and yet holds no inputs."""
    if headers.classes:
        rivals = [column for column in columns if holds_sentences(column)]
    else:
        rivals = [label] if label else _with_header(columns, headers.labels, None)[:1]
        rivals = rivals or [column for column in columns if holds_words(column)]
    return next((column for column in texts if not (column.cells and hardly_varies(column, rivals))), None)


def _with_header(columns: Sequence[Column], names: Sequence[str], taken: Column | None) -> list[Column]:
    return [each for name in names for each in columns if each.header == name and each is not taken]
