"""Interlinear text in a table: a row for each sentence, a row for each word, or a row for each tier."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from deeplo.core.errors import InputError, nothing_in
from deeplo.core.examples import NAMED_GROUP, nfc
from deeplo.core.read_options import ReadOptions
from deeplo.formats.documents import Edit, JsonValue, Value, table_document
from deeplo.formats.glossing.record import TIER_NAMES, InterlinearFile, Record, Tiers, misaligned
from deeplo.formats.glossing.spaced_lines import by_word, items_of, text_of
from deeplo.formats.output import rounded
from deeplo.formats.sentences.tiers import find_grid
from deeplo.formats.tables.row import TITLE_ROWS, Row, columns_of, group_column, plain, require_one_answer
from deeplo.formats.tables.table import TABLE_EXTENSIONS, Table

GUESS_COLUMNS = ("predicted morphemes", "prediction", "confidence")
_FAMILIAR = {name for names in TIER_NAMES.values() for name in names}
_SENTENCE_IDS = ("sentenceid", "sentence", "sentid", "ref", "sentenceno", "phrase", "example")
_LOWER_TIERS = ("morphemes", "glosses")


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


def _split(cell: str) -> list[str] | None:
    """The items of a cell that holds a JSON list."""
    if cell.startswith('["'):
        with suppress(ValueError):
            return [nfc(str(item or "")) for item in json.loads(cell)]
    return None


def _guesses(record: Record) -> list[list[Value]]:
    """The rows or columns that hold a model's answers, beside the user's own."""
    confidences = [None if each is None else rounded(each) for each in record.confidences]
    return [list(record.morphemes), list(record.glosses), list(confidences)]


class _Sheet(InterlinearFile):
    def __init__(self, table: Table) -> None:
        self.path, self.facts, self.notices, self.records = table.path, dict(table.facts), list(table.notices), []
        self._document = table_document(table)
        self._objects = dict(table.objects()) if table.objects else {}

    def fields(self, record: Record) -> dict[str, Any]:
        return self._objects.get(record.line, {})

    def can_keep(self, output: Path | None) -> bool:
        return output is not None and output.suffix.lower() in TABLE_EXTENSIONS

    def _add(
        self, line: int, cells: Mapping[str, Sequence[str]], translation: str, document: str | None = None
    ) -> None:
        """Add a record from the cells of each tier: one with the whole line in it, or one for each word."""
        words, lower, is_aligned = [nfc(cell.strip()) for cell in cells["words"]], {}, True
        is_spaced = len(words) == 1 and not any(len(cells.get(tier, ())) > 1 for tier in _LOWER_TIERS)
        if is_spaced:
            words = _split(words[0]) or words[0].split()
        for tier in _LOWER_TIERS:
            own = [nfc(cell.strip()) for cell in cells.get(tier, ())]
            if is_spaced and own and (listed := _split(own[0])) is None:
                groups = by_word(items_of(" ".join("_".join(word.split()) for word in words)), items_of(own[0]), False)
                own = own[0].split() if groups is None else list(map(text_of, groups))
            elif is_spaced and own:
                own = listed or []
            pairs = list(zip_longest(words, own, fillvalue=""))
            if any(item and not word for word, item in pairs) or (is_spaced and 0 < len(own) != len(words)):
                self.notices.append(misaligned(self.path, line, tier, sum(map(bool, own)), sum(map(bool, words))))
                is_aligned = False
            lower[tier] = tuple(".".join(item.split()) for word, item in pairs if word)
        if words := list(filter(None, words)):
            morphemes, glosses = (lower[tier] if is_aligned else ("",) * len(words) for tier in _LOWER_TIERS)
            translation = nfc(" ".join(translation.split()))
            self.records.append(Record(line, tuple(words), morphemes, glosses, translation, document, is_aligned))


class ColumnSheet(_Sheet):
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
            values = {columns[tier]: list(getattr(record, tier)) for tier in _LOWER_TIERS if tier in columns}
            values = dict(enumerate(_guesses(record), width)) if record.confidences else values
            edits += [Edit(row.line, cells) for row, cells in zip(self._rows[line], self._cells(values), strict=True)]
        for number, record in enumerate(added, 1):
            rows = self._cells(
                {columns[tier]: list(getattr(record, tier)) for tier in ("words", *_LOWER_TIERS) if tier in columns}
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


class _Block(NamedTuple):
    lines: dict[str, int]
    last_line: int
    positions: list[int] | None
    """The cells that hold words, or None if they are all in one."""


class TierSheet(_Sheet):
    """A row for each tier, with its name in the margin and a word in each cell."""

    def __init__(self, table: Table, rows: Sequence[Row], tiers: Tiers) -> None:
        super().__init__(table)
        self._grid, self._last = find_grid(rows[:600]), max(row.line for row in rows if row.cells)
        blocks = list(self._grid.blocks(rows))
        if self._grid.name_column is None:
            message = "The rows of this sheet have no names. Put words, morphemes, gloss or translation before each."
            raise InputError(message, table.path, key="dataset.text_column")
        names = list({plain(tier.name): tier.name for block in blocks for tier in block if tier.name}.values())
        self._names = {tier: names[position] for tier, position in tiers.find(names, table.path).items()}
        self._blocks: dict[int, _Block] = {}
        for block in blocks:
            own = {tier: row for tier, name in self._names.items() for row in block if plain(row.name) == plain(name)}
            if words := own.get("words"):
                is_spaced = self._grid.is_spaced or words.is_free
                cells = {tier: [" ".join(row.cells)] if is_spaced else row.cells for tier, row in own.items()}
                self._add(words.line, cells, " ".join(cells.get("translation", ())))
                last_line = max(row.line for tier, row in own.items() if tier != "translation")
                positions = None if is_spaced else [n for n, cell in enumerate(words.cells) if cell.strip()]
                self._blocks[words.line] = _Block({tier: row.line for tier, row in own.items()}, last_line, positions)
        self.facts["tiers"] = ", ".join(f"{tier} in {name}" for tier, name in self._names.items())

    def write(self, output: Path | None, changed: Mapping[int, Record], added: Sequence[Record] = ()) -> None:
        """A model's guesses get rows of their own. Other answers go into the user's rows."""
        names, edits = {"morphemes": "morphemes", "glosses": "gloss", "translation": "translation"} | self._names, []
        for line, record in changed.items():
            lines, last_line, positions = self._blocks[line]
            for name, items in zip(GUESS_COLUMNS, _guesses(record), strict=True) if record.confidences else ():
                edits.append(Edit(last_line, self._row(name, items, positions), is_new=True))
            for tier in [tier for tier in _LOWER_TIERS if not record.confidences and any(getattr(record, tier))]:
                cells = self._row(None if tier in lines else names[tier], getattr(record, tier), positions)
                after = lines["words"] if tier == "morphemes" else last_line
                edits.append(Edit(lines.get(tier, after), cells, is_new=tier not in lines))
        for record in added:
            positions = None if self._grid.is_spaced else list(range(len(record.words)))
            tiers = [tier for tier in ("words", *_LOWER_TIERS) if any(getattr(record, tier))]
            rows = [{0: None}, *(self._row(names[tier], getattr(record, tier), positions) for tier in tiers)]
            rows += [self._row(names["translation"], [record.translation], None)] if record.translation else []
            edits += [Edit(self._last, cells, is_new=True) for cells in rows]
        self._document.write(output, sorted(edits, key=lambda edit: (edit.line, edit.is_new)))

    def _row(self, name: str | None, items: Sequence[Value], positions: Sequence[int] | None) -> dict[int, Value]:
        margin: dict[int, Value] = {} if name is None else {self._grid.name_column or 0: name}
        if positions is None:
            return margin | {self._grid.start: " ".join("-" if item is None else str(item) for item in items)}
        return margin | {self._grid.start + position: item for position, item in zip(positions, items, strict=True)}
