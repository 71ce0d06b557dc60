"""Telling the column of inputs from the column of labels by what they hold."""

import re
from collections.abc import Sequence

from deeplo.data.errors import InputError, quoted
from deeplo.data.formats.row import Column

_NUMBER = re.compile(r"[+-]?[0-9]+(?:[.,][0-9]+)?")
_COMMON_CLASSES = frozenset(
    {"pos", "neg", "neu", "positive", "negative", "neutral", "yes", "no", "true", "false", "spam", "ham"}
)


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def by_content(
    columns: Sequence[Column], text: Column | None, label: Column | None, classes: bool, labelled: bool
) -> tuple[Column, Column | None, Column | None]:
    """Fill in the columns that are not known yet. The third value is a column that could as well be the text."""
    free = [column for column in columns if column.cells and column is not text and column is not label]
    if len(free) > (text is None) + (labelled and label is None):
        free = [column for column in free if not _holds_ids(column)] or free
    doubt = None
    if text is None:
        if not free or (classes and all(is_number(cell) for column in free for cell in column.cells)):
            raise InputError("No column holds text. Add one, or name it with dataset.text_column.")
        text = max(free, key=_likeness_to_text) if classes else free[0]
        free.remove(text)
        doubt = next((column for column in free if classes and _holds_sentences(column)), None)
    if not labelled:
        return text, None, doubt
    if label is None:
        if classes and len(free) > 1:
            free = [column for column in free if not _holds_sentences(column)] or free
            free = [column for column in free if len(set(column.cells)) > 1] or free
            free = [column for column in free if 2 * len(column.cells) >= len(text.cells)] or free
            free = [column for column in free if len(set(column.cells)) < len(column.cells)] or free
        if not free:
            raise InputError(
                "There is no column of labels. Give each row its input and its label, with a tab or a comma between."
            )
        if len(free) > 1:
            choices = (f"dataset.label_column={c.header or c.number + 1} for {quoted(c.cells[0])}" for c in free[:8])
            raise InputError(f"Several columns could hold the labels. Choose one: {'; '.join(choices)}.")
        label = free[0]
    return text, label, None if doubt is label else doubt


def _likeness_to_text(column: Column) -> tuple[bool, bool, bool, int]:
    values = set(column.cells)
    is_labels = all(is_number(value) or value.lower() in _COMMON_CLASSES for value in values)
    is_codes = all(value.isascii() and " " not in value and any(map(str.isdigit, value)) for value in values)
    recurs = 5 * len(values) < 4 * len(column.cells)
    return not is_labels, not recurs, not is_codes, sum(map(len, values))


def _holds_ids(column: Column) -> bool:
    return len(set(column.cells)) == len(column.cells) > 2 and all(map(is_number, column.cells))


def _holds_sentences(column: Column) -> bool:
    values = set(column.cells)
    return 2 * len(values) > len(column.cells) and 2 * sum(" " in value for value in values) > len(values)
