"""The examples of a table, which have one row each or a row for each word."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from deeplo.core.examples import Label, parts
from deeplo.formats.documents.document import Document, Edit, JsonValue, Value, as_text, in_one_cell
from deeplo.formats.documents.numbering import Numbering
from deeplo.formats.documents.view import Entry, Extras, View
from deeplo.formats.sentences.columns import DOCUMENT_START
from deeplo.formats.tables.column_roles import is_answer
from deeplo.formats.tables.json_lines import json_text
from deeplo.formats.tables.row import Row, plain
from deeplo.formats.tables.table import TABLE_EXTENSIONS

Unit = Literal["text", "word", "token", "sentence"]

LabelCells = Callable[[Any], Mapping[int, Value]]
"""Turns a label into cells by column, where a label is not written as one cell's text."""


class TableView(View):
    """A table's examples. `lines` maps each one's first row to all its rows, and `unit` says what one row holds.

    A row of the unit "word" is an example of its own, as in normalization; those of "token" make up a sentence.
    """

    def __init__(
        self,
        document: Document,
        header: Row | None,
        columns: tuple[int, int | None],
        lines: Mapping[int, Sequence[int]],
        unit: Unit,
        label_cells: LabelCells | None = None,
    ) -> None:
        self._label_cells = label_cells or self._one_cell
        self.document, self.header, self.lines, self.unit = document, header, lines, unit
        self.text, self.label = columns
        self._names = [] if header is None else header.cells

    def can_write(self, output: Path) -> bool:
        extension, is_tagging = output.suffix.lower(), self.unit in ("token", "sentence")
        involves_json = extension == ".jsonl" or self.document.table.format == "jsonl"
        can_convert = extension in TABLE_EXTENSIONS and bool(self._names) and not (is_tagging and involves_json)
        return can_convert or self.document.can_keep(output)

    def write(self, output: Path, edits: Sequence[Edit]) -> None:
        write = self.document.write_tagged if self.unit in ("token", "sentence") else self.document.write
        write(output, edits, self.header.line if self.header else 0, {self.text, self.label})

    def extras(self) -> dict[int, Extras]:
        named = ((n, name) for n, name in enumerate(self._names) if n not in (self.text, self.label))
        others = {n: name for n, name in named if not (is_answer(plain(name)) or plain(name) == "tokenconfidences")}

        def cells(line: int) -> dict[str, Value]:
            return {
                name: self._at(line, n) for n, name in others.items() if name and self._at(line, n) not in ("", None)
            }

        return {first: Extras([cells(line) for line in lines]) for first, lines in self.lines.items()}

    def edits(self, entries: Sequence[Entry], starts_documents: bool) -> list[Edit]:
        columns, edits = self._columns_for(entries)
        last = max(lines[-1] for lines in self.lines.values())
        numbering = Numbering(self._other_columns() if self.unit == "token" else {}, self._names)
        is_parted = self.unit in ("word", "token") and self.document.table.format != "jsonl"
        has_gaps = any(not self._values.get(line) for line in range(min(self.lines), last))
        gap: list[dict[int, Value]] = [{}] * (
            is_parted and (has_gaps or (self.unit == "token" and not numbering.parts_sentences))
        )
        for entry in entries:
            rows = list(self._cells(entry, columns))
            if entry.example.line is not None:
                for line, cells in zip(self.lines[entry.example.line], rows, strict=True):
                    changed = {n: new for n, new in cells.items() if as_text(new) != as_text(self._at(line, n))}
                    edits += [Edit(line, changed)] * bool(changed)
                continue
            start: list[dict[int, Value]] = [{0: DOCUMENT_START, self.label or 1: "O"}, {}] * (
                starts_documents and self.unit == "token"
            )
            numbering.number(rows)
            edits += [Edit(last, cells, is_new=True) for cells in (*gap, *start, *rows)]
        return sorted(edits, key=lambda edit: edit.line)

    @cached_property
    def _values(self) -> dict[int, Sequence[Value]]:
        return dict(self.document.values())

    def _at(self, line: int, column: int) -> Value:
        cells = self._values.get(line, ())
        return cells[column] if column < len(cells) else None

    def _other_columns(self) -> dict[int, list[list[str]]]:
        others = (column for column in range(self.document.width()) if column not in (self.text, self.label))
        return {n: [[as_text(self._at(line, n)) for line in lines] for lines in self.lines.values()] for n in others}

    def _columns_for(self, entries: Sequence[Entry]) -> tuple[dict[str, int], list[Edit]]:
        """Return each name's column, and the edit that adds new names to the header. A column file gets none."""
        columns = {plain(name) or name: n for n, name in reversed([*enumerate(self._names)])}
        rows = (cells for entry in entries for cells in (*entry.extras.rows, *entry.typed.rows))
        new = {key: name for cells in rows for name in cells if (key := plain(name) or name) not in columns}
        if not new or (self.header is None and self.document.table.format == "columns"):
            return columns, []
        width = max(self.document.width(self.header.line if self.header else 0), len(self._names))
        columns |= {key: number for number, key in enumerate(new, width)}
        names: dict[int, Value] = dict(enumerate(new.values(), width))
        if self.header is not None:
            return columns, [Edit(self.header.line, names)]
        known = {self.text: "token" if self.unit == "token" else "input", self.label: "label"}
        names |= {number: known.get(number, f"column {number + 1}") for number in range(width)}
        return columns, [Edit(min(self.lines) - 1, names, is_new=True)]

    def _cells(self, entry: Entry, columns: Mapping[str, int]) -> Iterator[dict[int, Value]]:
        """Yield the cells to write in each row of an entry. A new row is as wide as the others."""
        example, first = entry.example, min(self.lines)
        pairs: list[tuple[Any, Label]] = [(example.input, example.label)]
        if self.unit == "token":
            pairs = list(zip(parts(example.input), parts(example.label), strict=True))
        for position, (text, label) in enumerate(pairs):
            line = None if example.line is None else self.lines[example.line][position]
            cells: dict[int, Value] = {}
            if line is None and self.document.table.format != "jsonl":
                filler = "_" if self.header is None and self.unit == "token" else None
                cells = dict.fromkeys(
                    range(max([len(self._values[first]), *(n + 1 for n in columns.values())])), filler
                )
            for source in (entry.extras, entry.typed):
                for name, value in _row_of(source, position, len(pairs)).items():
                    column = columns.get(plain(name) or name, self.text)
                    is_free = line is None or source is entry.typed or self._at(line, column) in ("", None)
                    cells |= {column: value} if is_free and column != self.text else {}
            cells |= self._label_cells(label)
            if line is None:
                cells[self.text] = self._list(text, self.text) if self.unit == "sentence" else text
            yield cells

    def _one_cell(self, label: Label) -> dict[int, Value]:
        assert self.label is not None
        is_sentence = self.unit == "sentence"
        return {self.label: self._list(label, self.label) if is_sentence else self._labels.get(label, label)}

    @cached_property
    def _labels(self) -> dict[str, Value]:
        """Each label as the table has it already, which may be as a number."""
        had = (self._at(line, self.label or 0) for lines in self.lines.values() for line in lines)
        return {as_text(value): value for value in had}

    def _list(self, items: Sequence[str], column: int) -> Value:
        is_listed = any(as_text(self._at(line, column)).startswith(('["', "['")) for line in self.lines)
        return JsonValue(json_text(list(items))) if is_listed else in_one_cell(items)


def _row_of(extras: Extras, position: int, rows: int) -> Mapping[str, Value]:
    """Return the cells for one of an example's rows. If the numbers of rows differ, the first row gets them all."""
    if len(extras.rows) == rows:
        return extras.rows[position]
    return {name: value for cells in reversed(extras.rows) for name, value in cells.items()} if position == 0 else {}
