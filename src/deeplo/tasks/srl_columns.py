"""Which columns hold words, predicates and roles. A sentence has a column of roles for each of its predicates."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from deeplo.data.errors import InputError, quoted
from deeplo.data.formats.options import ReadOptions
from deeplo.data.formats.row import Column, Row, columns_of, named_column
from deeplo.data.formats.sentence import require_sentence_length
from deeplo.data.formats.token_headers import WORD_HEADERS
from deeplo.data.spans import OUTSIDE, Span, is_span_tag, spans_of

VERB = "V"
NO_PREDICATE = "-"
_BLANKS = frozenset({NO_PREDICATE, "_", "0", ""})
_BRACKET = re.compile(r"(?:\((?P<type>[A-Z][^()*\s]*)(?:\*|(?=\)))|\*)(?P<end>\))?")
_VERB_CELLS = frozenset({VERB, "B-V", "S-V", "U-V", "I-V", "(V*", "(V*)", "(V)"})
_SAMPLE_SENTENCES = 200
HOW_TO_MARK = (
    "Give each predicate a column of tags such as B-ARG0, I-ARG0, B-V, O, or of brackets such as (ARG0*, *), (V*). "
    "Without V, mark the predicates in a column before those, with - for other words."
)


class Block(NamedTuple):
    rows: Sequence[Row]
    document: int | None = None

    @property
    def width(self) -> int:
        return max(len(row.cells) for row in self.rows)

    def column(self, number: int) -> list[str]:
        return [row.cell(number) for row in self.rows]


@dataclass(frozen=True)
class Frames:
    """A sentence, its predicates' positions, the `roles` of each, and other `layers` of spans by column."""

    words: Sequence[str]
    lines: Sequence[int]
    predicates: Sequence[int]
    roles: Sequence[Sequence[Span]] = ()
    layers: dict[str, list[Span]] = field(default_factory=dict)
    document: int | str | None = None


class RoleColumns:
    """Columns count from 0. `marks` is the one that marks predicates, used only where the roles have no V."""

    def __init__(self, blocks: Sequence[Block], header: Sequence[str], path: Path, options: ReadOptions) -> None:
        self.path = path
        sample = blocks[:_SAMPLE_SENTENCES]
        rows = [row for block in sample for row in block.rows]
        columns = columns_of(rows, max(len(header), *(block.width for block in sample)), header)
        self.words = (named_column(columns, "text_column", options.text_column, path) or _words(columns, path)).number
        others = [column for column in columns if column.number != self.words]
        with_verb = Counter(
            next((c.number for c in others if _has_verb(block.column(c.number))), None) for block in sample
        )
        first_verb = next((number for number, _ in with_verb.most_common() if number is not None), None)
        marks = [c.number for c in others if _holds_marks(c, len(rows))] if first_verb is None else []
        self.marks = marks[-1] if marks else None
        given = named_column(columns, "label_column", options.label_column, path)
        first = given.number if given else first_verb if self.marks is None else self.marks + 1
        if first is None or (first_verb is None and self.marks is None):
            raise InputError(f"No predicate is marked. {HOW_TO_MARK}", path)
        self.roles = first
        self.layers = [c for c in others if c.number < first and c.cells and all(map(_is_role_cell, c.cells))]

    def facts(self) -> dict[str, str | int]:
        return {"text_column": self.words + 1, "label_column": self.roles + 1}

    def unlabelled(self, block: Block) -> Frames:
        if self.marks is None:
            return self.labelled(block)
        return Frames(*self._words(block), marked(block.column(self.marks)), document=block.document)

    def labelled(self, block: Block) -> Frames:
        words, lines = self._words(block)
        numbers = [n for n in range(self.roles, block.width) if n != self.words and any(map(_opens, block.column(n)))]
        if self.marks is None:
            roles = [column_spans(block, number, self.path) for number in numbers]
            predicates = [self._verb(spans, number, lines) for spans, number in zip(roles, numbers, strict=True)]
        else:
            predicates = marked(block.column(self.marks))
            roles = [column_spans(block, self.roles + n, self.path) for n in range(len(predicates))]
            if numbers and numbers[-1] >= self.roles + len(predicates):
                message = f"Column {numbers[-1] + 1} has roles for no predicate. Mark it in column {self.marks + 1}."
                raise InputError(message, self.path, lines[0])
        if len(set(predicates)) < len(predicates):
            raise InputError("Two columns of this sentence have the same predicate. Keep one.", self.path, lines[0])
        layers = {
            name: column_spans(block, layer.number, self.path)
            for layer in self.layers
            for name in filter(None, (str(layer.number + 1), layer.header))
        }
        return Frames(words, lines, predicates, roles, layers, block.document)

    def _words(self, block: Block) -> tuple[list[str], list[int]]:
        words, lines = block.column(self.words), [row.line for row in block.rows]
        require_sentence_length(len(words), self.path, lines[0])
        if "" in words:
            raise InputError("This row has no word. Add it, or empty the row.", self.path, lines[words.index("")])
        return words, lines

    def _verb(self, spans: Sequence[Span], number: int, lines: Sequence[int]) -> int:
        for span in spans:
            if span.type == VERB:
                return span.start
        message = f"Column {number + 1} has roles but no predicate in this sentence. Tag that as B-V, or (V*)."
        raise InputError(message, self.path, lines[0])


def marked(cells: Sequence[str]) -> list[int]:
    return [position for position, cell in enumerate(cells) if cell not in _BLANKS]


def column_spans(block: Block, number: int, path: Path) -> list[Span]:
    """The spans of a column of tags in any scheme, or of brackets."""
    cells = block.column(number)
    has_brackets = 2 * sum("*" in cell or cell.startswith("(") for cell in cells) > len(cells)
    tags: list[str] = []
    opened: tuple[str, int] | None = None
    for cell, row in zip(cells, block.rows, strict=True):
        if not has_brackets and (is_span_tag(cell) or cell == VERB):
            tags.append("B-V" if cell == VERB else cell)
            continue
        if not has_brackets or (found := _BRACKET.fullmatch(cell)) is None:
            what = f"{quoted(cell)} in column {number + 1} is no role" if cell else f"Column {number + 1} is empty"
            raise InputError(f"{what}. {HOW_TO_MARK}", path, row.line)
        if (found["type"] and opened) or (found["end"] and not (found["type"] or opened)):
            problem = "opens inside another span. Close that with *)" if opened else "closes no span. Open one above"
            raise InputError(f"{quoted(cell)} in column {number + 1} {problem}.", path, row.line)
        tags.append(f"B-{found['type']}" if found["type"] else f"I-{opened[0]}" if opened else OUTSIDE)
        opened = None if found["end"] else opened or (found["type"] and (found["type"], row.line)) or None
    if opened:
        raise InputError(f"This span in column {number + 1} is never closed. End it with *).", path, opened[1])
    return spans_of(tags)


def is_annotation(cell: str) -> bool:
    return cell in _BLANKS or _is_role_cell(cell)


def _is_role_cell(cell: str) -> bool:
    return is_span_tag(cell) or cell == VERB or _BRACKET.fullmatch(cell) is not None


def _opens(cell: str) -> bool:
    return cell not in (OUTSIDE, "*") and _is_role_cell(cell)


def _has_verb(cells: Sequence[str]) -> bool:
    """A part of speech may be V too, so most of the column must be roles."""
    return not _VERB_CELLS.isdisjoint(cells) and 2 * sum(map(_is_role_cell, cells)) > len(cells)


def _holds_marks(column: Column, rows: int) -> bool:
    marks = [cell for cell in column.cells if cell not in _BLANKS]
    return 0 < 2 * len(marks) <= rows and not any(map(_opens, marks)) and set(marks) != {OUTSIDE}


def _words(columns: Sequence[Column], path: Path) -> Column:
    """The first column that is not numbers, marks, roles or, like a document's name, the same from row to row."""
    for column in [column for column in columns if column.header in WORD_HEADERS] or columns:
        cells = column.cells
        if set(cells) == {"[WORD]"}:
            raise InputError("This skeleton has [WORD] in place of its words. Give a file that has them.", path)
        repeats = sum(cell == above for cell, above in zip(cells[1:], cells, strict=False))
        others = sum(cell.isdecimal() or is_annotation(cell) for cell in cells)
        if 2 * repeats < len(cells) and 2 * others <= len(cells):
            return column
    raise InputError("No column seems to hold the words. Name it with dataset.text_column.", path)
