"""Interlinear text in a table: a row for each sentence, a row for each word, or a row for each tier."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from deeplo.core.errors import InputError, nothing_in
from deeplo.core.examples import NAMED_GROUP
from deeplo.core.read_options import ReadOptions
from deeplo.formats.documents import Edit, JsonValue, Value
from deeplo.formats.glossing.record import TIER_NAMES, InterlinearFile, Record, Tiers
from deeplo.formats.glossing.sheet_records import GUESS_COLUMNS, LOWER_TIERS, Sheet, guess_cells
from deeplo.formats.glossing.tier_sheet import TierSheet
from deeplo.formats.sentences.tiers import find_grid
from deeplo.formats.tables.row import TITLE_ROWS, Row, columns_of, group_column, plain, require_one_answer
from deeplo.formats.tables.table import Table

_FAMILIAR = {name for names in TIER_NAMES.values() for name in names}
_SENTENCE_IDS = ("sentenceid", "sentence", "sentid", "ref", "sentenceno", "phrase", "example")


def open_sheet(table: Table, options: ReadOptions, tiers: Tiers) -> InterlinearFile:
    rows = list(table.rows())
    if not any(row.cells for row in rows):
        raise nothing_in(table.path, "sentence")
    familiar = _FAMILIAR | {plain(name) for name in tiers.named.values() if isinstance(name, str)}
    top = [row for row in rows if row.cells][:TITLE_ROWS]
    header = max(top, key=lambda row: len(familiar & set(map(plain, row.cells))))
    grid = find_grid(rows[:600])
    in_margin = set() if grid.name_column is None else {plain(row.cell(grid.name_column)) for row in top}
    if len(in_margin & familiar) > len(familiar & set(map(plain, header.cells))) or options.format == "interlinear":
        return TierSheet(table, rows, tiers)
    if not familiar & set(map(plain, header.cells)) and not isinstance(tiers.named.get("words"), int):
        advice = "Head the columns text, morphemes, gloss and translation, or put those names before the rows."
        raise InputError(
            f"No tier of this sheet has a familiar name. {advice}", table.path, top[0].line, "dataset.text_column"
        )
    if isinstance(options.header, int) and not isinstance(options.header, bool):
        header = next((row for row in rows if row.line == options.header), header)
    return ColumnSheet(table, rows, header, options, tiers)


class ColumnSheet(Sheet):
    """A column for each tier. If a row holds one word, a column of sentence ids or an empty row ends the sentence."""

    def __init__(self, table: Table, rows: Sequence[Row], header: Row, options: ReadOptions, tiers: Tiers) -> None:
        super().__init__(table)
        self._header, self._last = header, max(row.line for row in rows if row.cells)
        self._columns = columns = tiers.find(header.cells, table.path)
        if "glosses" in tiers.required:
            require_one_answer(header.cells, columns.get("glosses"), options, table.path)
        body = [row for row in rows if row.line > header.line and row.cells != header.cells]
        names = [plain(name) for name in header.cells]
        self._id = next(
            (names.index(n) for n in _SENTENCE_IDS if n in names and names.index(n) != columns["words"]), None
        )
        texts = [text for row in body if (text := row.cell(columns["words"]).strip())]
        has_ends = self._id is not None or any(not row.cells for row in body if row.line < self._last)
        self._by_word = has_ends and 10 * sum(" " in text or text[0] == "[" for text in texts) <= len(texts)
        group = group_column(columns_of(body, len(names), header.cells), columns.values(), options, table.path, False)
        self._rows: dict[int, list[Row]] = {}
        for own in self._sentences(body):
            self._rows[own[0].line] = [row for row in own if row.cell(columns["words"]).strip()]
            cells = {tier: [row.cell(column) for row in own] for tier, column in columns.items()}
            document = own[0].cell(group.number).strip() if group else ""
            translation = next(filter(None, cells.get("translation", ())), "")
            self._add(own[0].line, cells, translation, f"{NAMED_GROUP}{document}" if document else None)
        self.facts["tiers"] = ", ".join(f"{tier} in {header.cell(column)}" for tier, column in columns.items())

    def _sentences(self, body: Sequence[Row]) -> Iterator[list[Row]]:
        own: list[Row] = []
        name = ""
        for row in body:
            previous, name = name, ("" if self._id is None else row.cell(self._id)) or name
            if own and (not self._by_word or not row.cells or name != previous):
                yield own
                own = []
            own += [row] if row.cells else []
        yield from filter(None, [own])

    def write(self, output: Path | None, changed: Mapping[int, Record], added: Sequence[Record] = ()) -> None:
        """A model's guesses get columns of their own. Other answers go into the user's columns."""
        width, names, columns = (
            max(self._document.width(self._header.line), len(self._header.cells)),
            {},
            dict(self._columns),
        )
        records = [*changed.values(), *added]
        if any(record.confidences for record in records):
            names = {
                width + n: f"new_{name}" if name in self._header.cells else name for n, name in enumerate(GUESS_COLUMNS)
            }
        for tier, name in (("morphemes", "morphemes"), ("glosses", "gloss"), ("translation", "translation")):
            if tier not in columns and any(not record.confidences and any(getattr(record, tier)) for record in records):
                columns[tier] = width + len(names)
                names[columns[tier]] = name
        edits = [Edit(self._header.line, names)] if names else []
        for line, record in sorted(changed.items()):
            values = {columns[tier]: list(getattr(record, tier)) for tier in LOWER_TIERS if tier in columns}
            values = dict(enumerate(guess_cells(record), width)) if record.confidences else values
            edits += [Edit(row.line, cells) for row, cells in zip(self._rows[line], self._cells(values), strict=True)]
        for number, record in enumerate(added, 1):
            rows = self._cells(
                {columns[tier]: list(getattr(record, tier)) for tier in ("words", *LOWER_TIERS) if tier in columns}
            )
            rows[0] |= {columns["translation"]: record.translation} if record.translation else {}
            if self._by_word:
                name = f"added {len(self.records) + number}"
                rows = [{0: None}, *rows] if self._id is None else [row | {self._id: name} for row in rows]
            edits += [Edit(self._last, cells, is_new=True) for cells in rows]
        self._document.write(output, edits, self._header.line, list(columns.values()))

    def _cells(self, values: Mapping[int, Sequence[Value]]) -> list[dict[int, Value]]:
        if self._by_word:
            return [dict(zip(values, row, strict=True)) for row in zip(*values.values(), strict=True)]
        return [{column: self._in_one_cell(items) for column, items in values.items()}]

    def _in_one_cell(self, items: Sequence[Value]) -> Value:
        texts = [f"{item:.2f}" if isinstance(item, float) else "-" if item is None else str(item) for item in items]
        if not any(texts):
            return None
        is_plain = self.facts["format"] != "jsonl" and all(text.split() == [text] for text in texts)
        return " ".join(texts) if is_plain else JsonValue(json.dumps(list(items), ensure_ascii=False))
