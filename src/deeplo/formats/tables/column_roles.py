"""Finds the columns of the inputs and the labels, by ruling columns out. If two are left, that is an error."""

import difflib
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from deeplo.core.errors import InputError, quoted
from deeplo.core.read_options import GROUP_HEADERS, ReadOptions
from deeplo.core.system.windows import shell_words
from deeplo.formats.tables.header import COMMON_CLASSES, Headers
from deeplo.formats.tables.row import Column, NoSuchColumnError, is_number, is_number_or_date, named_column, plain

_STOCK_NAMES = ("text", "input", "label")
_PREDICTIONS = ("prediction", "newprediction")
_BOOKKEEPING = (
    *("id", "annotator", "annotationid", "createdat", "updatedat", "leadtime"),
    *GROUP_HEADERS,
)


def is_answer(header: str) -> bool:
    """Whether `predict` adds a column with this header, which is in lower-case letters and digits."""
    return re.fullmatch("(new)*(prediction|confidence|finallabel|labelsource|probability.+)", header) is not None


def find_roles(
    columns: Sequence[Column], options: ReadOptions, headers: Headers, labelled: bool, path: Path
) -> tuple[Column, Column | None]:
    """Return the input and label columns: those that are named, have a familiar header, or are the only fit."""
    text = named_column(columns, "text_column", options.text_column, path)
    label = _named_label(columns, options.label_column, labelled, path)
    if text is not None and text is label:
        message = "dataset.text_column and dataset.label_column name the same column. Change one."
        raise InputError(message, path, key="dataset.label_column")
    text = text or _familiar([c for c in columns if c is not label], headers.inputs, headers, "text", path)
    if labelled and label is None:
        others = [column for column in columns if column is not text and column.header not in _PREDICTIONS]
        label = _familiar(others, headers.labels, headers, "label", path)
        label = _or_predictions(label, text, columns, headers, path)
    free = [column for column in columns if column.cells and column is not text and column is not label]
    free = [column for column in free if not _is_bookkeeping(column)]
    if not labelled:
        free = _without(free, lambda column: column.header in (*headers.labels, *_PREDICTIONS))
    wanted = (text is None) + (labelled and label is None)
    free = _without(free, _holds_ids, keep=wanted)
    if text is None:
        if not free or (headers.classes and all(is_number_or_date(cell) for column in free for cell in column.cells)):
            message = "No column holds text. Add one, or name it with dataset.text_column."
            raise InputError(message, path, key="dataset.text_column")
        if headers.classes:
            text = _only(_texts(free, needs_label=wanted == 2), "text", path)
        else:
            free = _without(free, _holds_references, keep=wanted)
            free = _without(free, lambda column: _hardly_varies(column, [*free, *filter(None, [label])]), keep=wanted)
            has_names = any(column.header for column in free)
            text = _only(free if has_names or label else free[:1], "text", path)
        free.remove(text)
    if not labelled or label is not None:
        return text, label if labelled else None
    free = [column for column in free if not (column.header and _counts_rows(column))]
    if not free:
        message = "There is no column of labels. Give each row its input and its label, in two columns."
        raise InputError(message, path, key="dataset.label_column")
    # A column that is mostly empty is not ruled out, since labelling may be under way there.
    full = [column for column in free if 2 * len(column.cells) > len(text.cells)]
    if headers.classes:
        free = _without(free, lambda column: column in full and len(set(column.cells)) == 1)
        free = _without(free, lambda column: column in full and _holds_sentences(column))
        free = _without(free, lambda column: column in full and len(set(column.cells)) == len(column.cells))
    return text, _only(free, "label", path)


def _named_label(columns: Sequence[Column], name: int | str | None, labelled: bool, path: Path) -> Column | None:
    """Find the named label column. An unlabelled file may lack it, but a similar name is taken as a misspelling."""
    if labelled or difflib.get_close_matches(plain(str(name or "")) or "?", [c.header for c in columns], cutoff=0.8):
        return named_column(columns, "label_column", name, path)
    with suppress(NoSuchColumnError):
        return named_column(columns, "label_column", name if isinstance(name, str) else None, path)
    return None


def _familiar(
    columns: Sequence[Column], names: Sequence[str], headers: Headers, role: str, path: Path
) -> Column | None:
    found = [column for column in columns if column.header in names]
    if role == "text":  # a survey's `Question` or an edition's `Source` has few values, and is not the text
        rivals = [column for column in columns if not (_holds_ids(column) or _holds_references(column))]
        found = [c for c in found if not (c.header in headers.vague and _hardly_varies(c, rivals))]
    found = _without(found, lambda column: column.header not in _STOCK_NAMES)
    if role == "text":
        found = _without(found, lambda column: _hardly_varies(column, found))
    found = _without(found, lambda column: column.header in headers.vague)
    found = _without(found, lambda column: not column.cells)
    return _only(found if found[0].cells else found[:1], role, path) if found else None


def _or_predictions(
    label: Column | None, text: Column | None, columns: Sequence[Column], headers: Headers, path: Path
) -> Column | None:
    """Choose the predictions in an output of `predict` only if no other column has labels of the same kind."""
    predictions = [column for column in columns if column.header in _PREDICTIONS and column.cells]
    if not predictions:
        return label
    predicted = set(predictions[-1].cells)
    others = [c for c in columns if c.cells and c is not text and c.header not in _PREDICTIONS]
    others = [column for column in others if not _is_bookkeeping(column)]
    alike = [c for c in others if not (_holds_ids(c) or predicted.isdisjoint(c.cells))]
    if text is None and not headers.classes and len(alike) == 1:
        alike = []  # words that the model left as they were
    final = [column for column in columns if column.header == "finallabel" and column.cells]
    return _only([*(c for c in others if c is label or c in alike), *final, *predictions], "label", path)


def _texts(columns: Sequence[Column], needs_label: bool) -> Sequence[Column]:
    """List the columns that could hold texts to classify. In a pair of columns, the class has fewer values."""
    is_pair = needs_label and len(columns) == 2
    columns = _without(columns, lambda c: all(is_number(cell) or cell.lower() in COMMON_CLASSES for cell in c.cells))
    if is_pair:
        return [max(columns, key=lambda c: (not _recurs(c), _has_spaces(c), _recurs(c) and len(set(c.cells))))]
    columns = _without(columns, lambda column: _holds_references(column) and not _has_spaces(column))
    columns = _without(columns, _recurs)
    return _without(columns, lambda column: not _has_spaces(column) and all(map(str.isascii, column.cells)))


def _only(columns: Sequence[Column], role: str, path: Path) -> Column:
    if len(columns) == 1:
        return columns[0]
    key, headers = f"dataset.{role}_column", [column.header for column in columns]
    names = [c.header if c.header and headers.count(c.header) == 1 else str(c.number + 1) for c in columns]
    choices = (f"{key}={shell_words([n])} for {quoted(c.cells[0])}" for n, c in zip(names[:8], columns, strict=False))
    what = "labels" if role == "label" else "input"
    raise InputError(f"Several columns could hold the {what}. Choose one: {'; '.join(choices)}.", path, key=key)


def _without(columns: Sequence[Column], is_unfit: Callable[[Column], bool], keep: int = 1) -> list[Column]:
    """Rule out the unfit columns, unless fewer than `keep` would be left."""
    left = [column for column in columns if not is_unfit(column)]
    return left if len(left) >= keep else list(columns)


def _is_bookkeeping(column: Column) -> bool:
    return column.header in _BOOKKEEPING or (is_answer(column.header) and column.header not in _PREDICTIONS)


def _recurs(column: Column) -> bool:
    return 5 * len(set(column.cells)) < 4 * len(column.cells)


def _has_spaces(column: Column) -> bool:
    return any(len(cell.split(maxsplit=1)) > 1 for cell in column.cells)


def _holds_sentences(column: Column) -> bool:
    return _has_spaces(column) and not _recurs(column)


def _hardly_varies(column: Column, rivals: Sequence[Column]) -> bool:
    return 3 * len(set(column.cells)) <= max((len(set(rival.cells)) for rival in rivals), default=0)


def _holds_ids(column: Column) -> bool:
    """Whether the cells are dates, or numbers that never repeat."""
    if not all(map(is_number_or_date, column.cells)):
        return False
    return len(set(column.cells)) == len(column.cells) > 2 or not any(map(is_number, column.cells))


def _counts_rows(column: Column) -> bool:
    """Whether the cells are dates, or number the rows."""
    numbers = [str(number) for number in range(len(column.cells) + 1)]
    return _holds_ids(column) and (not is_number(column.cells[0]) or column.cells in (numbers[1:], numbers[:-1]))


def _holds_references(column: Column) -> bool:
    """Whether every cell is short and has a digit, as line numbers and folios do."""
    return all(any(map(str.isdigit, cell)) and len(cell.split()) <= 3 for cell in column.cells)
