"""Telling the column of inputs from the column of labels by what they hold."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from deeplo.data.errors import InputError, quoted
from deeplo.data.formats.row import Column

_NUMBER = re.compile(r"[+-]?[0-9]+(?:[.,][0-9]+)?")
_DATE = re.compile(r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}(?:[ T][0-9]{1,2}:[0-9:.]+[ A-Z0-9:+-]*)?")
_REFERENCE_WORDS = 3
_COMMON_CLASSES = frozenset(
    {"pos", "neg", "neu", "positive", "negative", "neutral", "yes", "no", "true", "false", "spam", "ham"}
)


class Doubt(NamedTuple):
    """`chosen` is read as the "text" or the "label", which `other` could be too."""

    role: str
    chosen: Column
    other: Column

    def __str__(self) -> str:
        return (
            f"Column {self.chosen.number + 1} is read as the {self.role}, and column {self.other.number + 1} "
            f"({quoted(self.other.cells[0])}) is not. To choose, set dataset.{self.role}_column."
        )


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_number_or_date(cell: str) -> bool:
    return is_number(cell) or _DATE.fullmatch(cell) is not None


def hardly_varies(column: Column, rivals: Sequence[Column]) -> bool:
    """Whether this has too few values to be the input, as a question has beside its answers, or a source its words."""
    return 3 * len(set(column.cells)) <= max((len(set(rival.cells)) for rival in rivals), default=0)


def by_content(
    columns: Sequence[Column], text: Column | None, label: Column | None, classes: bool, labelled: bool
) -> tuple[Column, Column | None, list[Doubt]]:
    """Fill in the columns that are not known yet, and say which guesses could have gone another way."""
    free = [column for column in columns if column.cells and column is not text and column is not label]
    if len(free) > (text is None) + (labelled and label is None):
        free = [column for column in free if not _holds_ids(column)] or free
    doubts = []
    if text is None:
        if not free or (classes and all(is_number(cell) for column in free for cell in column.cells)):
            raise InputError("No column holds text. Add one, or name it with dataset.text_column.")
        if not classes and (label or not labelled):
            rivals = [label] if label else [column for column in free if holds_words(column)]
            free = [c for c in free if not (_holds_references(c) or hardly_varies(c, rivals))] or free
        text = max(free, key=_likeness_to_text) if classes else free[0]
        free.remove(text)
        doubts += [Doubt("text", text, other) for other in free if (holds_sentences(other) if classes else labelled)]
    if not labelled:
        return text, None, doubts
    if label is None:
        sparse: list[Column] = []
        if classes and len(free) > 1:
            free = [column for column in free if not holds_sentences(column)] or free
            sparse = [column for column in free if 2 * len(column.cells) < len(text.cells)]
            free = [column for column in free if len(set(column.cells)) > 1] or free
            free = [column for column in free if column not in sparse] or free
            free = [column for column in free if len(set(column.cells)) < len(column.cells)] or free
        if not free:
            raise InputError("There is no column of labels. Give each row its input and its label, in two columns.")
        if len(free) > 1:
            choices = (f"dataset.label_column={c.header or c.number + 1} for {quoted(c.cells[0])}" for c in free[:8])
            raise InputError(
                f"Several columns could hold the labels. Choose one: {'; '.join(choices)}. The text is read from "
                f"column {text.number + 1}; dataset.text_column names another."
            )
        label = free[0]
        doubts += [Doubt("label", label, column) for column in sparse]  # labelling may be under way there
    return text, label, [doubt for doubt in doubts if doubt.other is not label]


def _likeness_to_text(column: Column) -> tuple[bool, bool, bool, int]:
    values = set(column.cells)
    is_labels = all(is_number(value) or value.lower() in _COMMON_CLASSES for value in values)
    is_codes = all(value.isascii() and " " not in value and any(map(str.isdigit, value)) for value in values)
    recurs = 5 * len(values) < 4 * len(column.cells)
    return not is_labels, not recurs, not is_codes, sum(map(len, values))


def _holds_ids(column: Column) -> bool:
    is_numbering = len(set(column.cells)) == len(column.cells) > 2 and all(map(is_number, column.cells))
    return is_numbering or all(map(_DATE.fullmatch, column.cells))


def _holds_references(column: Column) -> bool:
    """Whether most cells have a digit, as line numbers and folios do, and as words do not."""
    return 2 * sum(
        any(map(str.isdigit, cell)) and len(cell.split()) <= _REFERENCE_WORDS for cell in column.cells
    ) > len(column.cells)


def holds_words(column: Column) -> bool:
    return not (_holds_references(column) or holds_sentences(column))


def holds_sentences(column: Column) -> bool:
    values = {cell for cell in column.cells if not _DATE.fullmatch(cell)}
    return 2 * len(values) > len(column.cells) and 2 * sum(" " in value for value in values) > len(values)
