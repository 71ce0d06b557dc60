"""An interlinear sheet with a row for each tier."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from deeplo.core.errors import InputError
from deeplo.formats.documents import Edit, Value
from deeplo.formats.glossing.record import Record, Tiers
from deeplo.formats.glossing.sheet_records import GUESS_COLUMNS, LOWER_TIERS, Sheet, guess_cells
from deeplo.formats.sentences.tiers import find_grid
from deeplo.formats.tables.row import Row, plain
from deeplo.formats.tables.table import Table


class _Block(NamedTuple):
    lines: dict[str, int]
    last_line: int
    positions: list[int] | None
    """The cells that hold words, or None if they are all in one."""


class TierSheet(Sheet):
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
            for name, items in zip(GUESS_COLUMNS, guess_cells(record), strict=True) if record.confidences else ():
                edits.append(Edit(last_line, self._row(name, items, positions), is_new=True))
            for tier in [tier for tier in LOWER_TIERS if not record.confidences and any(getattr(record, tier))]:
                cells = self._row(None if tier in lines else names[tier], getattr(record, tier), positions)
                after = lines["words"] if tier == "morphemes" else last_line
                edits.append(Edit(lines.get(tier, after), cells, is_new=tier not in lines))
        for record in added:
            positions = None if self._grid.is_spaced else list(range(len(record.words)))
            tiers = [tier for tier in ("words", *LOWER_TIERS) if any(getattr(record, tier))]
            rows: list[dict[int, Value]] = [{0: None}]
            rows += [self._row(names[tier], getattr(record, tier), positions) for tier in tiers]
            rows += [self._row(names["translation"], [record.translation], None)] if record.translation else []
            edits += [Edit(self._last, cells, is_new=True) for cells in rows]
        self._document.write(output, sorted(edits, key=lambda edit: (edit.line, edit.is_new)))

    def _row(self, name: str | None, items: Sequence[Value], positions: Sequence[int] | None) -> dict[int, Value]:
        margin: dict[int, Value] = {} if name is None else {self._grid.name_column or 0: name}
        if positions is None:
            return margin | {self._grid.start: " ".join("-" if item is None else str(item) for item in items)}
        return margin | {self._grid.start + position: item for position, item in zip(positions, items, strict=True)}
