"""What every kind of document offers: its values, and a copy of itself with some cells changed."""

import datetime
import re
import sys
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from deeplo.formats.output import one_line, text_output
from deeplo.formats.tables.csv_style import CsvStyle
from deeplo.formats.tables.json_lines import json_text
from deeplo.formats.tables.row import Row
from deeplo.formats.tables.table import Table
from deeplo.formats.tables.table_output import Cell, table_output

Value = str | float | datetime.datetime | None

_END = sys.maxsize
_COUNT = re.compile("0|[1-9][0-9]{0,8}")


class JsonValue(str):
    """JSON text. It is written as JSON into JSON Lines, and as text into any other document."""


class Edit(NamedTuple):
    """New values for the row that starts on `line`, by column from 0. With `is_new`, they are a row to add after it.

    Lines are those of the file as it was read. The keys of JSON Lines are its row on line 0.
    """

    line: int
    cells: Mapping[int, Value]
    is_new: bool = False


@dataclass(frozen=True)
class Document:
    """A file whose rows `table` reads. A subclass for each format keeps what the rows do not show."""

    table: Table

    def can_keep(self, output: Path | None) -> bool:
        """Whether `output` names this document's own format, so that `write` changes nothing but the edited cells."""
        return False

    def write(
        self, output: Path | None, edits: Iterable[Edit], start: int = 0, texts: Container[int | None] = ()
    ) -> None:
        """Write the document with `edits`, which are in the order of their lines.

        Another format gets the `edited_rows`, of which the first is the header.
        """
        if output is not None and self.can_keep(output):
            self._write_copy(output, edits)
            return
        rows = self.edited_rows(edits, start, texts)
        header = [as_text(cell) or f"column {n}" * (start > 0) for n, cell in enumerate(next(rows, []), 1)]
        with table_output(output, header, CsvStyle.of(self.table.path, self.table.facts)) as write_row:
            for row in rows:
                write_row([*row, *[None] * (len(header) - len(row))])

    def write_tagged(
        self, output: Path, edits: Iterable[Edit], start: int = 0, texts: Container[int | None] = ()
    ) -> None:
        """Write a table of tags like `write`, except that a new .tsv file is a column file, which has no quoting."""
        if output.suffix.lower() == ".tsv" and not self.can_keep(output):
            with text_output(output) as stream:
                for row in self.edited_rows(edits, start):
                    stream.write("\t".join("" if cell is None else one_line(str(cell)) for cell in row) + "\n")
        else:
            self.write(output, edits, start, texts)

    def values(self) -> Iterator[tuple[int, Sequence[Value]]]:
        """Yield the line and the typed cells of each row, for copying into another document."""
        return ((row.line, typed_cells(row)) for row in self.table.rows())

    def width(self, start: int = 0) -> int:
        """Count the columns up to the last one with a filled cell, in the rows from line `start` on."""
        rows = (row for row in self.table.rows() if row.line >= start)
        return max((number for row in rows for number, cell in enumerate(row.cells, 1) if cell), default=0)

    def _write_copy(self, output: Path, edits: Iterable[Edit]) -> None:
        raise NotImplementedError

    def edited_rows(
        self, edits: Iterable[Edit], start: int = 0, texts: Container[int | None] = ()
    ) -> Iterator[list[Cell]]:
        """Yield the edited rows from line `start` on. Whole numbers become numbers, except in the columns `texts`."""
        for row, changes in with_edits(self.table.rows(), edits):
            if row is not None and row.line < start:
                continue
            cells = [] if row is None else typed_cells(row, texts)
            cells += [None] * (max(changes, default=-1) + 1 - len(cells))
            for column, value in changes.items():
                cells[column] = as_text(value) if isinstance(value, datetime.datetime) else value
            yield cells


def with_edits(rows: Iterable[Row], edits: Iterable[Edit]) -> Iterator[tuple[Row | None, dict[int, Value]]]:
    """Lazily yield each row with its changed cells. A new row is yielded in its place, as None with its cells."""
    groups = ((line, list(group)) for line, group in groupby(edits, lambda edit: edit.line))
    line, group = next(groups, (_END, []))
    for row in rows:
        while line < row.line:
            yield from ((None, dict(edit.cells)) for edit in group if edit.is_new)
            line, group = next(groups, (_END, []))
        own = [edit for edit in group if not edit.is_new] if line == row.line else []
        yield row, {column: value for edit in own for column, value in edit.cells.items()}
    for _, rest in [(line, group), *groups]:
        yield from ((None, dict(edit.cells)) for edit in rest if edit.is_new)


def typed_cells(row: Row, texts: Container[int | None] = ()) -> list[Cell]:
    """List the row's cells, with ids and counts as numbers so that a workbook still sorts by them."""
    cells = enumerate(row.cells)
    return [int(cell) if number not in texts and _COUNT.fullmatch(cell) else cell for number, cell in cells]


def in_one_cell(items: Sequence[str]) -> str:
    """Join a sentence's words or tags with spaces, or as a JSON list if one of them contains a space."""
    return " ".join(items) if all(item.split() == [item] for item in items) else json_text(list(items))


def as_text(value: Value) -> str:
    """Return the value as the text that the readers would give for it."""
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(value)
