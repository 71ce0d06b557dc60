"""Continues a token table's sentence and word numbers in the rows that are added to it."""

from collections.abc import Mapping, Sequence
from itertools import count

from deeplo.formats.documents.document import Value, as_text
from deeplo.formats.sentences.token_headers import SENTENCE_HEADERS
from deeplo.formats.tables.row import plain


class Numbering:
    """Finds the numbering in `columns`, which has each sentence's cells for every column but words and labels."""

    def __init__(self, columns: Mapping[int, Sequence[Sequence[str]]], header: Sequence[str]) -> None:
        self._sentences: dict[int, set[str]] = {}
        self._positions: dict[int, int] = {}
        for column, cells in columns.items():
            firsts = {own[0] for own in cells}
            is_named = column < len(header) and plain(header[column]) in SENTENCE_HEADERS
            is_constant = all(set(own) <= {own[0], ""} for own in cells)
            if is_named or (is_constant and len(firsts) == len(cells) > 1 and all(map(str.isdecimal, firsts))):
                self._sentences[column] = firsts
            for start in (0, 1):
                if all(own == [str(start + n) for n in range(len(own))] for own in cells):
                    self._positions[column] = start
        self.parts_sentences = bool(self._sentences or self._positions)

    def number(self, rows: Sequence[dict[int, Value]]) -> None:
        """Number the rows of one sentence. It keeps its own id, unless another sentence has that."""
        for column, taken in self._sentences.items():
            if as_text(name := rows[0].get(column)) in ("", "_", *taken):
                name = next(number for number in count(len(taken) + 1) if str(number) not in taken)
            taken.add(as_text(name))
            for cells in rows:
                cells[column] = name
        for column, start in self._positions.items():
            for position, cells in enumerate(rows, start):
                cells[column] = position
