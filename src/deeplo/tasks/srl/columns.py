"""Which columns hold words, predicates and roles. A sentence has a column of roles for each of its predicates."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from deeplo.core.errors import InputError
from deeplo.core.read_options import ReadOptions
from deeplo.core.spans import Span
from deeplo.formats.sentences.sentence import require_sentence_length
from deeplo.formats.sentences.token_headers import WORD_HEADERS, find_groups
from deeplo.formats.tables.row import Column, columns_of, named_column
from deeplo.tasks.srl.cells import (
    HOW_TO_MARK,
    VERB,
    VERB_SPANS,
    Block,
    column_spans,
    is_annotation,
    is_role_cell,
    marked,
)

_VERB_CELLS = frozenset({VERB, "B-V", "S-V", "U-V", "I-V", "(V*", "(V*)", "(V)"})
_SAMPLE_SENTENCES = 200


@dataclass(frozen=True)
class Frames:
    """This holds a sentence, its predicates' positions, the `roles` of each, and other `layers` of spans."""

    words: Sequence[str]
    lines: Sequence[int]
    predicates: Sequence[int]
    roles: Sequence[Sequence[Span]] = ()
    layers: dict[str, list[Span]] = field(default_factory=dict)
    document: int | str | None = None
    group: str = ""


class RoleColumns:
    """Finds the columns, which count from 0. A file shows its predicates by V spans or a column of `marks`.

    With both, the marks count only if they stand right before the roles, as `predict` writes them.
    """

    def __init__(
        self, blocks: Sequence[Block], header: list[str], path: Path, options: ReadOptions, labelled: bool
    ) -> None:
        self.path = path
        sample = blocks[:_SAMPLE_SENTENCES]
        rows = [row for block in sample for row in block.rows]
        columns = columns_of(rows, max(len(header), *(block.width for block in sample)), header)
        self.words = (named_column(columns, "text_column", options.text_column, path) or _words(columns, path)).number
        self.group, self.notices = find_groups(columns, header, options, path, labelled)
        others = [column for column in columns if column.number not in (self.words, self.group)]
        verbs = Counter(next((c.number for c in others if _has_verb(block.column(c.number))), None) for block in sample)
        first = next((number for number, _ in verbs.most_common() if number is not None), None)
        self.has_verbs = first is not None
        marks = [column.number for column in others if _holds_marks(column, len(rows))]
        if first is None and not marks:
            raise InputError(f"No predicate is marked. {HOW_TO_MARK}", path)
        given = named_column(columns, "label_column", options.label_column, path)
        self.roles = given.number if given else marks[-1] + 1 if first is None else first
        self.marks = marks[-1] if first is None else first - 1 if first - 1 in marks else None
        self.layers = [c for c in others if c.number < self.roles and c.cells and _holds_roles(c.cells)]

    def facts(self) -> dict[str, str | int]:
        return {"text_column": self.words + 1, "label_column": self.roles + 1}

    def unlabelled(self, block: Block) -> Frames:
        if self.marks is None:
            return self.labelled(block)
        return Frames(*self._words(block), marked(block.column(self.marks)), document=block.document)

    def labelled(self, block: Block) -> Frames:
        words, lines = self._words(block)
        marks = [] if self.marks is None else marked(block.column(self.marks))
        numbers = [n for n in range(self.roles, block.width) if n != self.words and _has_labels(block.column(n))]
        if not any(cell for n in range(self.roles, block.width) if n != self.words for cell in block.column(n)):
            return Frames(words, lines, marks, document=block.document)
        if self.has_verbs:
            roles = [column_spans(block, number, self.path) for number in numbers]
            predicates = [self._verb(spans, number, lines) for spans, number in zip(roles, numbers, strict=True)]
            verbs = [span for spans in roles for span in spans if span.type in VERB_SPANS]
            if alone := [mark for mark in marks if not any(verb.start <= mark < verb.end for verb in verbs)]:
                message = (
                    "This word is marked as a predicate, but no column of roles has it as V. Add one, or unmark it."
                )
                raise InputError(message, self.path, lines[alone[0]])
        else:
            predicates = marks
            roles = [column_spans(block, self.roles + n, self.path) for n in range(len(marks))]
            if numbers and numbers[-1] >= self.roles + len(marks):
                raise InputError(
                    f"Column {numbers[-1] + 1} has roles for no predicate. Mark that.", self.path, lines[0]
                )
        if len(set(predicates)) < len(predicates):
            raise InputError("Two columns of this sentence have the same predicate. Keep one.", self.path, lines[0])
        return Frames(words, lines, predicates, roles, self._layers(block), block.document)

    def _layers(self, block: Block) -> dict[str, list[Span]]:
        layers: dict[str, list[Span]] = {}
        for layer in self.layers:
            if _has_verb(block.column(layer.number)):
                message = f"This sentence's roles start in column {layer.number + 1}, and most in {self.roles + 1}."
                raise InputError(f"{message} Add the column that it lacks.", self.path, block.rows[0].line)
            spans = column_spans(block, layer.number, self.path)
            layers |= dict.fromkeys(filter(None, (str(layer.number + 1), layer.header)), spans)
        return layers

    def _words(self, block: Block) -> tuple[list[str], list[int]]:
        words, lines = block.column(self.words), [row.line for row in block.rows]
        require_sentence_length(len(words), self.path, lines[0])
        if "" in words:
            raise InputError("This row has no word. Add it, or empty the row.", self.path, lines[words.index("")])
        return words, lines

    def _verb(self, spans: Sequence[Span], number: int, lines: Sequence[int]) -> int:
        verbs = [span for span in spans if span.type == VERB]
        if not verbs:
            message = f"Column {number + 1} has roles but no predicate in this sentence. Tag that as B-V, or (V*)."
            raise InputError(message, self.path, lines[0])
        if len(verbs) > 1:
            raise InputError(
                f"This is a second predicate in column {number + 1}. Give it a column of its own, or put an empty row "
                "between the sentences. If it continues the first, tag it as C-V.",
                self.path,
                lines[verbs[1].start],
            )
        return verbs[0].start


def _holds_roles(cells: Sequence[str]) -> bool:
    return all(map(is_role_cell, cells))


def _has_labels(cells: Sequence[str]) -> bool:
    """Whether a column is roles, however mistyped, and not padding, a comment or the coreference of CoNLL-2012."""
    return any(map(is_role_cell, cells)) and not set(cells) <= {"O", "*", ""}


def _has_verb(cells: Sequence[str]) -> bool:
    """Whether these are roles with a predicate. A part of speech may be V too, so most cells must be roles."""
    return not _VERB_CELLS.isdisjoint(cells) and 2 * sum(map(is_role_cell, cells)) > len(cells)


def _holds_marks(column: Column, rows: int) -> bool:
    """Whether the column marks predicates. Most rows have no mark, unless sentences are very short."""
    marks = [column.cells[position] for position in marked(column.cells)]
    is_sparse = 2 * len(marks) <= rows or 4 * column.cells.count("-") >= rows
    return bool(marks) and is_sparse and not any(map(is_role_cell, marks))


def _words(columns: Sequence[Column], path: Path) -> Column:
    """Find the first column that is not numbers, marks or roles, and that changes from row to row."""
    for column in [column for column in columns if column.header in WORD_HEADERS] or columns:
        cells = column.cells
        if set(cells) == {"[WORD]"}:
            raise InputError("This skeleton has [WORD] in place of its words. Give a file that has them.", path)
        repeats = sum(cell == above for cell, above in zip(cells[1:], cells, strict=False))
        others = sum(cell.isdecimal() or is_annotation(cell) for cell in cells)
        if 2 * repeats < len(cells) and 2 * others <= len(cells):
            return column
    raise InputError("No column seems to hold the words. Name it with dataset.text_column.", path)
