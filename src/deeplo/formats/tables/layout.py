"""Finds the rows and columns of a table that hold the inputs and the labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from deeplo.core.errors import InputError, Notice, quoted
from deeplo.core.read_options import ReadOptions
from deeplo.formats.tables.column_roles import find_roles
from deeplo.formats.tables.header import Headers, find_header
from deeplo.formats.tables.json_lines import Nested
from deeplo.formats.tables.row import (
    Column,
    Row,
    columns_of,
    filled_down,
    group_column,
    group_notice,
    is_number,
    is_total,
    plain,
    usual_width,
)
from deeplo.formats.tables.spreadsheet import has_no_value
from deeplo.formats.tables.table import Table
from deeplo.formats.text_file import TextFile

_TOTAL_ROWS = 4
_UNLABELLED_ROWS = 50_000  # a file to predict is never held in memory whole


class Pair(NamedTuple):
    """An input and its label. One that is missing is empty."""

    line: int
    input: str
    label: str
    extras: tuple[str, ...] = ()
    group: str = ""


@dataclass(frozen=True)
class Layout:
    """Where a table's examples are. Columns count from 0, `extras` by name. It includes the table's own `facts`."""

    table: Table
    header: Row | None
    width: int
    input: int
    label: int | None
    facts: dict[str, str | int]
    notices: list[Notice]
    extras: dict[str, int] = field(default_factory=dict)
    group: int | None = None
    total: int | None = None  # the line from which the rows are totals, not examples
    merged_groups: dict[int, str] = field(default_factory=dict)  # by line, where only a group's first row names it

    def rows(self) -> Iterator[Row]:
        """Yield the rows below the header, empty ones too. An extra cell is an error, since it shifts the others."""
        can_shift = self.table.format in ("csv", "tsv")
        for row in self.table.rows():
            if self.total is not None and row.line >= self.total:
                return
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
        """Yield each filled row's input and label, without the spaces around them."""
        for row in self.rows():
            if row.cells:
                sides = row.cell(self.input).strip(), self.label_of(row).strip()
                yield Pair(row.line, *sides, self.extras_of(row), self.group_of(row))

    def pair_of(self, row: Row) -> Pair:
        """Return the row's cells with their spaces. Refuse a row that has lost a separator, or holds a list."""
        if self.label is not None:
            self.require_separators(row)
        sides = row.cell(self.input), self.label_of(row)
        if nested := next((side for side in sides if isinstance(side, Nested)), None):
            message = f"{quoted(nested)} is a list or an object. Give each input and each label as one string."
            raise InputError(message, self.table.path, row.line)
        return Pair(row.line, *sides, self.extras_of(row), self.group_of(row))

    def label_of(self, row: Row) -> str:
        label = "" if self.label is None else row.cell(self.label)
        return "" if has_no_value(label) else label

    def group_of(self, row: Row) -> str:
        return "" if self.group is None else self.merged_groups.get(row.line, row.cell(self.group).strip())

    def require_separators(self, row: Row) -> None:
        """Refuse a CSV or TSV row that ends before its input or label, since it has lost a separator."""
        if self.table.format in ("csv", "tsv") and 0 < len(row.cells) <= max(self.input, self.label or 0):
            message = f"{quoted(row.cells[0])} lacks a column. Add it, separated as on the other rows, or drop the row."
            raise InputError(message, self.table.path, row.line)

    def extras_of(self, row: Row) -> tuple[str, ...]:
        return tuple(row.cell(number).strip() for number in self.extras.values())


def line_layout(file: TextFile, file_format: str = "text") -> Layout:
    """Treat the file as one column of inputs, with a row for each line."""
    facts: dict[str, str | int] = {"format": file_format, "encoding": file.encoding}
    table = Table(file.path, lambda: (Row(number, [line]) for number, line in file.lines()), facts, [])
    return Layout(table, None, 1, 0, None, facts, [])


def find_layout(
    table: Table, options: ReadOptions, headers: Headers, labelled: bool = True, extras: Sequence[str] = ()
) -> Layout:
    """Find the header and columns. `extras` name further columns, which are never taken for the input or label."""
    rows = list(islice((row for row in table.rows() if row.cells), None if labelled else _UNLABELLED_ROWS))
    notices = list(table.notices)
    total = _line_of_totals(rows) if labelled and table.format != "jsonl" else None
    if total is not None:
        rows = [row for row in rows if row.line < total]
        notices.append(Notice("The rows from here on are totals, and are not read.", table.path, total))
    header = find_header(rows, options, headers, labelled, extras, table.path)
    body = [row for row in rows if header is None or (row.line > header.line and row.cells != header.cells)]
    if not body:
        return Layout(table, header, 0, 0, None, table.facts, notices)
    columns = _columns(body, header, table)
    found = {name: c.number for name in extras for c in columns if c.header == plain(name) != ""}
    others = [column for column in columns if column.number not in found.values()] or columns
    try:
        text, label = find_roles(others, options, headers, labelled, table.path)
    except InputError as error:
        error.line = (header.line or None) if header else body[0].line
        raise
    if header is not None and label is not None and options.header is None:
        notices += _skipped_titles(rows, header, label, table)
    facts = dict(table.facts)
    label_number = None if label is None else label.number
    group = group_column(columns, (text.number, label_number), options, table.path, labelled)
    for key, column in (("text_column", text), ("label_column", label), ("group_column", group)):
        if column is not None:
            facts[key] = (header and header.cell(column.number).strip()) or column.number + 1
    if group is not None and labelled and options.group_column is None:
        notices.append(group_notice(facts["group_column"], table.path))
    group_number = None if group is None else group.number
    merged = _merged_groups(body, group) if group else {}
    return Layout(
        table, header, len(columns), text.number, label_number, facts, notices, found, group_number, total, merged
    )


def _merged_groups(body: Sequence[Row], group: Column) -> dict[int, str]:
    """Merged cells give a name once, with blanks below it. Where names recur, a blank means no group."""
    if len(set(group.cells)) < len(group.cells):
        return {}
    names = filled_down(row.cell(group.number).strip() for row in body)
    return {row.line: name for row, name in zip(body, names, strict=True)}


def _line_of_totals(rows: Sequence[Row]) -> int | None:
    """Find where the final totals start. Their figures must be new to the column, since `Total,1` may be an example."""
    total = None
    for index in range(len(rows) - 1, max(len(rows) - _TOTAL_ROWS, 2) - 1, -1):
        figures = [(number, cell) for number, cell in enumerate(rows[index].cells) if cell.strip()][1:]
        if not any(all(row.cell(number) != cell for row in rows[:index]) for number, cell in figures):
            break
        if is_total(rows[index]):
            total = rows[index].line
        elif not all(is_number(cell.strip()) or cell[0] == "=" for _, cell in figures):
            break
    return total


def _skipped_titles(rows: Sequence[Row], header: Row, label: Column, table: Table) -> list[Notice]:
    """Report wide rows above the header as skipped. Refuse one with a known label, since it may be an example."""
    start = next(index for index, row in enumerate(rows) if row.cells == header.cells)
    above = [row for row in rows[:start] if row.filled > 1]
    if example := next((row for row in above if row.cell(label.number).strip() in label.cells), None):
        message = (
            f"This row looks like an example, but line {header.line} looks like the header. Move the header to the "
            f"top, or set dataset.header={header.line} to skip what is above it, or dataset.header=false."
        )
        raise InputError(message, table.path, example.line, key="dataset.header")
    return [Notice("This row stands above the header, and is not read.", table.path, row.line) for row in above[:1]]


def _columns(body: Sequence[Row], header: Row | None, table: Table) -> list[Column]:
    width = len(header.cells) if header else usual_width(row.cells for row in body if len(row.cells) > 1) or 1
    if table.format == "xlsx":
        width = max(width, *(len(row.cells) for row in body))
    return columns_of(body, width, header.cells if header else ())
