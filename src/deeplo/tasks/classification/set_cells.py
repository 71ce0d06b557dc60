"""How a table holds a set of labels for each text: in one cell, or in a 0/1 column for each label."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from deeplo.core.errors import InputError, Notice, quoted
from deeplo.core.labels.sets import NO_LABELS, SEPARATORS, SPELLINGS_OF_NO_LABELS, names_in, set_cell
from deeplo.core.read_options import GROUP_HEADERS, ReadOptions
from deeplo.formats.annotation_tools.classes import labels_in
from deeplo.formats.documents.document import JsonValue, Value
from deeplo.formats.tables.column_roles import is_answer
from deeplo.formats.tables.json_lines import Nested, json_text
from deeplo.formats.tables.layout import Layout, find_layout
from deeplo.formats.tables.row import Column, Row, columns_of, is_total, named_column, plain
from deeplo.formats.tables.spreadsheet import has_no_value
from deeplo.formats.tables.table import Table
from deeplo.tasks.classification.reading import HEADERS, class_table

_ANSWERS = {"1": "0", "1.0": "0.0", "1,0": "0,0", "true": "false", "yes": "no", "y": "n", "wahr": "falsch"}
_YES = frozenset({*_ANSWERS, "x", "×", "✓", "✔"})
_NO = frozenset(_ANSWERS.values())
_KEY = "dataset.label_column"
_HOW = f"Name the labels' columns as {_KEY}=FIRST:LAST, or as {_KEY}=ONE+OTHER."


@dataclass(frozen=True)
class ListCells:
    """One column lists each text's labels. `separator` is empty where the cells are lists in JSON or Python."""

    layout: Layout
    separator: str

    @classmethod
    def of(cls, layout: Layout) -> "ListCells":
        """A comma or `#` separates labels only in a file without another separator, since a name may contain one."""
        cells = [cell for row in layout.rows() if (cell := layout.label_of(row)).strip()]
        if not (typed := [cell for cell in cells if not _is_list(cell)]):
            return cls(layout, "" if cells or layout.table.format == "jsonl" else "; ")
        patterns = {mark: re.compile(rf"(?<=\S) ?{re.escape(mark)} ?(?=\s*\S)") for mark in f"{SEPARATORS}#"}
        found = (pattern.search(cell) for pattern in patterns.values() for cell in typed)
        return cls(layout, next((match[0] for match in found if match), "; "))

    def read(self, row: Row) -> list[str] | None:
        """Return the row's labels, or None if it is not labelled yet."""
        if not (cell := self.layout.label_of(row)).strip():
            return None
        if not _is_list(cell):
            return self._split(cell, row)
        if any(isinstance(name, Nested) for name in labels_in(cell)):
            message = f"{quoted(cell)} is not a list of labels. Give each label as a string."
            raise InputError(message, self.layout.table.path, row.line)
        return labels_in(cell)

    def _split(self, cell: str, row: Row) -> list[str]:
        names = names_in(cell, SEPARATORS[:-1] + self.separator.strip(" "))
        if len(names) > 1 and (marks := SPELLINGS_OF_NO_LABELS.intersection(map(str.casefold, names))):
            message = f"{quoted(min(marks))} means no label, but this text has others. Remove one of them."
            raise InputError(message, self.layout.table.path, row.line)
        return names

    def write(self, names: Sequence[str]) -> dict[int, Value]:
        assert self.layout.label is not None
        is_listed = not self.separator or (self.separator == "#" and any("#" in name for name in names))
        return {self.layout.label: JsonValue(json_text(list(names))) if is_listed else set_cell(names, self.separator)}


@dataclass(frozen=True)
class IndicatorCells:
    """A column for each label. A row is labelled once any of them is filled, and an empty cell then means no."""

    layout: Layout
    columns: Mapping[str, int]
    yes: Value
    no: Value

    def read(self, row: Row) -> list[str] | None:
        cells = {name: _answer(row.cell(number)) for name, number in self.columns.items()}
        if wrong := next((name for name, cell in cells.items() if cell and cell not in _YES | _NO), None):
            message = f"{quoted(cells[wrong])} under {quoted(wrong)} is neither yes nor no. Write 1 or 0."
            raise InputError(message, self.layout.table.path, row.line)
        names = [name for name, cell in cells.items() if cell in _YES and name.casefold() != NO_LABELS]
        return names if any(cells.values()) else None

    def write(self, names: Sequence[str]) -> dict[int, Value]:
        """Where only ticks are used, a text without labels gets zeros, so that it counts as labelled."""
        present = {
            number for name, number in self.columns.items() if name in names or (not names and name == NO_LABELS)
        }
        no = 0 if self.no is None and not present else self.no
        return {number: self.yes if number in present else no for number in self.columns.values()}


def set_cells(path: Path, options: ReadOptions) -> ListCells | IndicatorCells:
    """Open a table of texts with sets of labels."""
    table, options = class_table(path, options)
    return _indicator_cells(table, options) or ListCells.of(find_layout(table, options, HEADERS))


def _is_list(cell: str) -> bool:
    return isinstance(cell, Nested) or labels_in(cell) != [cell]


def _answer(cell: str) -> str:
    return "" if has_no_value(cell) else cell.strip().casefold()


def _indicator_cells(table: Table, options: ReadOptions) -> IndicatorCells | None:
    try:
        texts = find_layout(table, replace(options, label_column=None), HEADERS, labelled=False)
    except InputError:
        return None  # the search for one column of labels knows more, and reports whatever is still unclear
    if texts.header is None:
        return None
    body = [row for row in texts.rows() if row.cell(texts.input).strip() and not is_total(row)]
    columns = columns_of(body, texts.width, texts.header.cells)
    given = options.label_column
    found = _guessed(columns, texts, len(body)) if given is None else _named(columns, str(given), table.path)
    if not found:
        return None
    names = {texts.header.cell(column.number).strip(): column.number for column in found}
    if len(names) < len(found) or "" in names:
        raise InputError("Each label's column needs a header of its own.", table.path, texts.header.line, _KEY)
    roles = replace(options, header=texts.header.line or None, text_column=texts.input + 1)
    layout = find_layout(table, replace(roles, label_column=found[0].number + 1), HEADERS)
    layout.facts["label_column"] = "+".join(names)
    if given is None:
        layout.notices.append(Notice(f"These columns are read as labels: {', '.join(names)}. {_HOW}", table.path))
    cells = [cell for column in found for cell in column.cells]
    yes, no = (next((cell for cell in cells if _answer(cell) in side), None) for side in (_YES, _NO))
    return IndicatorCells(layout, names, _typed(yes or "1"), _typed(no) if cells else 0)


def _typed(cell: str | None) -> Value:
    if cell in ("true", "false"):
        return JsonValue(cell)
    return int(cell) if cell in ("0", "1") else cell


def _named(columns: Sequence[Column], given: str, path: Path) -> list[Column]:
    if not re.search("[+:]", given) or any(column.header == plain(given) for column in columns):
        return []
    found: list[Column] = []
    for span in given.split("+"):
        ends = (int(end) if end.isdecimal() else end for end in span.split(":"))
        numbers = [column.number for end in ends if (column := named_column(columns, "label_column", end, path))]
        found += columns[min(numbers) : max(numbers) + 1]
    return found


def _guessed(columns: Sequence[Column], texts: Layout, rows: int) -> list[Column]:
    """Find columns of yes and no. One that is filled in on other rows than the rest may be no label, so ask."""
    if any(column.header in ("label", "labels") for column in columns):
        return []
    others = [c for c in columns if c.number != texts.input and c.header not in ("", "id", *GROUP_HEADERS)]
    others = [column for column in others if not is_answer(column.header)]
    answers = {column.number: [cell for cell in map(_answer, column.cells) if cell] for column in others}
    found = [c for c in others if 2 * sum(cell in _YES | _NO for cell in answers[c.number]) > len(answers[c.number])]
    if len(found) < 2:
        return []
    full = [column for column in found if len(answers[column.number]) == rows]
    rivals = [c for c in others if c.header in HEADERS.labels and c not in found]
    if odd := rivals or (full if len(full) < len(found) else []):
        message = (
            f"Several columns hold yes and no, and it is unclear whether {quoted(odd[0].header)} holds labels too."
        )
        raise InputError(f"{message} {_HOW}", texts.table.path, key=_KEY)
    return found
