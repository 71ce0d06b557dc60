"""The cells of one sentence in a file of semantic roles: marks of predicates, tags and brackets."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from deeplo.core.errors import InputError, quoted
from deeplo.core.spans import OUTSIDE, Span, is_span_tag, spans_of
from deeplo.formats.tables.row import Row

VERB = "V"
VERB_SPANS = (VERB, "C-V")
NO_PREDICATE = "-"
_BLANKS = frozenset({NO_PREDICATE, "_", "0", ""})
_BRACKET = re.compile(r"(?:\((?P<type>[^\W\d][^()*\s]*)(?:\*|(?=\)))|\*)(?P<end>\))?")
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


def marked(cells: Sequence[str]) -> list[int]:
    return [position for position, cell in enumerate(cells) if cell not in _BLANKS]


def column_spans(block: Block, number: int, path: Path) -> list[Span]:
    """Read the spans from a column of brackets, or of tags in any scheme."""
    cells = block.column(number)
    has_brackets = 2 * sum("*" in cell or cell.startswith("(") for cell in cells) > len(cells)
    tags: list[str] = []
    opened: tuple[str, int] | None = None
    for cell, row in zip(cells, block.rows, strict=True):
        if not has_brackets and (is_span_tag(cell) or cell == VERB):
            tags.append("B-V" if cell == VERB else cell)
            continue
        if not has_brackets or (found := _BRACKET.fullmatch(cell)) is None:
            if not cell:
                raise InputError(
                    f"This row has nothing in column {number + 1}. For no role, write O or *.", path, row.line
                )
            raise InputError(f"{quoted(cell)} in column {number + 1} is no role. {HOW_TO_MARK}", path, row.line)
        if (found["type"] and opened) or (found["end"] and not (found["type"] or opened)):
            problem = "opens inside another span. Close that with *)" if opened else "closes no span. Open one above"
            raise InputError(f"{quoted(cell)} in column {number + 1} {problem}.", path, row.line)
        tags.append(f"B-{found['type']}" if found["type"] else f"I-{opened[0]}" if opened else OUTSIDE)
        opened = None if found["end"] else opened or (found["type"] and (found["type"], row.line)) or None
    if opened:
        raise InputError(f"This span in column {number + 1} is never closed. End it with *).", path, opened[1])
    return spans_of(tags)


def is_annotation(cell: str) -> bool:
    return cell in _BLANKS or is_role_cell(cell)


def is_role_cell(cell: str) -> bool:
    return is_span_tag(cell) or cell == VERB or _BRACKET.fullmatch(cell) is not None
