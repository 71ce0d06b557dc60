"""What the layouts of interlinear sheets share: making a record from cells, and the cells of a model's guesses."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any

from deeplo.core.examples import nfc
from deeplo.formats.documents import Value, table_document
from deeplo.formats.glossing.record import InterlinearFile, Record, misaligned
from deeplo.formats.glossing.spaced_lines import by_word, items_of, text_of
from deeplo.formats.output import rounded
from deeplo.formats.tables.table import TABLE_EXTENSIONS, Table

GUESS_COLUMNS = ("predicted morphemes", "prediction", "confidence")
LOWER_TIERS = ("morphemes", "glosses")


def _split(cell: str) -> list[str] | None:
    """The items of a cell that holds a JSON list."""
    if cell.startswith('["'):
        with suppress(ValueError):
            return [nfc(str(item or "")) for item in json.loads(cell)]
    return None


def guess_cells(record: Record) -> list[list[Value]]:
    """The rows or columns that hold a model's answers, beside the user's own."""
    confidences = [None if each is None else rounded(each) for each in record.confidences]
    return [list(record.morphemes), list(record.glosses), list(confidences)]


class Sheet(InterlinearFile):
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
        is_spaced = len(words) == 1 and not any(len(cells.get(tier, ())) > 1 for tier in LOWER_TIERS)
        if is_spaced:
            words = _split(words[0]) or words[0].split()
        for tier in LOWER_TIERS:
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
            morphemes, glosses = (lower[tier] if is_aligned else ("",) * len(words) for tier in LOWER_TIERS)
            translation = nfc(" ".join(translation.split()))
            self.records.append(Record(line, tuple(words), morphemes, glosses, translation, document, is_aligned))
