"""Finding the texts that a saved model is asked about, in a file or in Python values."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from deeplo.core.errors import InputError, nearest_choices, quoted
from deeplo.core.read_options import ReadOptions
from deeplo.formats.sentences.conllu import COLUMNS, field_named
from deeplo.formats.tables.row import plain
from deeplo.formats.tables.spreadsheet import is_spreadsheet
from deeplo.formats.tables.table import TABLE_EXTENSIONS, read_table
from deeplo.formats.text_file import TextFile
from deeplo.tasks.normalization.word_pairs import is_conllu

_TEXT_HEADERS = ("text", "input", "tokens", "sentence")
_TOP_ROWS = 50


def texts_of(inputs: Any, remembered: int | str | None) -> list[str | Sequence[str]]:
    """List the inputs as strings or lists of words. Of a DataFrame, they are the column that the model learnt from."""
    if hasattr(inputs, "columns"):
        inputs = inputs[text_column_of(inputs, remembered)]
    elif isinstance(inputs, Mapping):
        raise InputError("predict takes a list of inputs, not a dictionary. Pass its values.")
    return [_text(value, number) for number, value in enumerate(inputs, 1)]


def text_column_of(frame: Any, remembered: int | str | None) -> Any:
    """Name a DataFrame's column of texts: the remembered one, one with a familiar name, or the only one."""
    names = list(frame.columns)
    wanted = [plain(remembered)] if isinstance(remembered, str) else []
    found = [name for header in (*wanted, *_TEXT_HEADERS) for name in names if plain(str(name)) == header]
    if not (found := found or names * (len(names) == 1)) or names.count(found[0]) > 1:
        listed = ", ".join(quoted(str(name)) for name in names)
        message = f"It is unclear which of the columns {listed} holds the texts. Pass only that one, as frame[NAME]."
        raise InputError(message, key="dataset.text_column")
    return found[0]


def _text(value: Any, number: int) -> str | Sequence[str]:
    if isinstance(value, str):
        return value
    if isinstance(value, Iterable) and not isinstance(value, Mapping | bytes):
        words = list(value)
        if all(isinstance(word, str) for word in words):
            return words
    advice = 'Give a string or a list of words. To have missing values passed over, use series.fillna("").'
    raise InputError(f"Input {number} is no text: {str(value)[:40]}. {advice}", line=number)


def require_column(source: Path, options: ReadOptions, key: str) -> None:
    """Refuse a `text_column` or `label_column` that names nothing in the file, even where no reader looks for it."""
    name = getattr(options, key)
    if source.is_dir():
        return
    if is_conllu(source, ReadOptions(encoding=options.encoding)):
        if key == "label_column":
            field_named(name, TextFile(source, options.encoding))
            return
        cells, width = [COLUMNS[1]], 2
    else:
        rows = _top_rows(source, options)
        cells, width = [cell for row in rows for cell in row], max(map(len, rows), default=0)
    if not (0 < name <= max(width, 1) if isinstance(name, int) else plain(name) in map(plain, cells)):
        hint = nearest_choices(str(name), [cell[:40] for cell in cells if cell.strip()] or ["1"])
        advice = hint if hint.endswith("?") else "Correct the key, or leave it out."
        raise InputError(f"dataset.{key}={name} is no column of this file. {advice}", source, key=f"dataset.{key}")


def other_text_column(source: Path, options: ReadOptions, remembered: str) -> str | None:
    """Find the text column of a table that lacks the one that the model learnt from. None means its only one."""
    rows = _top_rows(source, options)
    if all(len(row) == 1 for row in rows):
        return None
    headers = ("text", "input", "token", "tokens", "word", "words")
    if found := next((cell for name in headers for cell in max(rows[:3], key=len) if plain(cell) == name), None):
        return found
    message = f"The model learnt from the column {quoted(remembered)}, which this file lacks."
    raise InputError(f"{message} Name the one to read with dataset.text_column.", source, key="dataset.text_column")


def _top_rows(source: Path, options: ReadOptions) -> list[list[str]]:
    """Return the first rows, in which a header or a tier's name may stand. Plain text is split at spaces."""
    sheet = (options.format or "").partition(":")[2]
    try:
        table = read_table(source, replace(options, format=f"xlsx:{sheet}" if sheet else None))
        rows = [row.cells for row in islice((row for row in table.rows() if row.cells), _TOP_ROWS)]
    except InputError:
        if is_spreadsheet(source):
            raise
        rows = [[line] for _, line in islice(TextFile(source, options.encoding).lines(), _TOP_ROWS) if line.strip()]
    is_table = source.suffix.lower() in TABLE_EXTENSIONS or any(len(row) > 1 for row in rows)
    return rows if is_table else [row[0].split() for row in rows]
