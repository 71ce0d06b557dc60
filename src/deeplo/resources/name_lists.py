"""A folder of lists, one for each label: `PER.txt`, `LOC.xlsx`, or a folder `ORG/` of several."""

import functools
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from deeplo.core.errors import InputError, Notice
from deeplo.core.examples import nfc
from deeplo.core.read_options import ReadOptions
from deeplo.core.system.files import content_hash, require_exists
from deeplo.formats.tables.row import TITLE_ROWS, Row, is_total, plain
from deeplo.formats.tables.spreadsheet import is_spreadsheet
from deeplo.formats.tables.table import read_table
from deeplo.formats.text_file import TextFile

_STOP_WORDS = "stopwords"
_HEADERS = ("name", "names", "word", "words", "keyword", "keywords", "entry", "term", "terms")
_LEFT_BY_PROGRAMS = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True, eq=False)
class NameLists:
    entries: Mapping[str, Sequence[str]]
    stop_words: Sequence[str] = ()
    folder: Path | None = None
    notices: Sequence[Notice] = ()


def read_name_lists(folder: Path, encoding: str | None) -> NameLists:
    """`stop_words.txt` is no label's list. It has words that are never a match, though a list has them."""
    require_exists(folder)
    if not folder.is_dir():
        raise InputError("This is a file. Give a folder with a list for each label, such as PER.txt.", folder)
    return _read_folder(folder, encoding, content_hash(folder))


@functools.lru_cache(maxsize=2)
def _read_folder(folder: Path, encoding: str | None, contents: str) -> NameLists:
    entries: dict[str, list[str]] = {}
    stop_words: list[str] = []
    notices: list[Notice] = []
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        parts = path.relative_to(folder).parts
        if any(part.startswith(_LEFT_BY_PROGRAMS) or part.endswith("~") for part in parts):
            continue
        name = nfc(parts[0] if len(parts) > 1 else path.stem)
        if not (found := read_entries(path, encoding, notices)):
            notices.append(Notice("This list is empty, so it labels nothing.", path))
        elif plain(name) == _STOP_WORDS:
            stop_words += found
        else:
            entries.setdefault(name, []).extend(found)
    if not entries:
        raise InputError("No list here has an entry. Put in a file for each label, with a name on each line.", folder)
    return NameLists(entries, stop_words, folder, notices)


def read_entries(path: Path, encoding: str | None, notices: list[Notice]) -> list[str]:
    """The lines of a text up to any tab, a table's column of names or else its first, or the strings of JSON."""
    if is_spreadsheet(path) or path.suffix.lower() == ".csv":
        table = read_table(path, ReadOptions(encoding=encoding))
        rows = [row for row in table.rows() if row.cells]
        notices += table.notices
        if len(rows) > 1 and is_total(rows[-1]):
            message = "This row is taken for a total, and is not read. If it is an entry, move it up."
            notices.append(Notice(message, path, rows.pop().line))
        cells = _column_of_names(rows)
    else:
        file = TextFile(path, encoding)
        is_json = path.suffix.lower() == ".json"
        cells = _json_strings(file) if is_json else [line.strip().partition("\t")[0] for _, line in file.lines()]
    return [nfc(entry) for cell in cells if (entry := cell.strip())]


def _column_of_names(rows: Sequence[Row]) -> list[str]:
    """Below titles, only a row of several cells can be the header: a list of keywords may well hold `name`."""
    for position, row in enumerate(rows[:TITLE_ROWS]):
        for number, cell in enumerate(row.cells if position == 0 or row.filled > 1 else ()):
            if plain(cell) in _HEADERS:
                return [below.cell(number) for below in rows[position + 1 :]]
    return [row.cell(0) for row in rows]


def _json_strings(file: TextFile) -> list[str]:
    def strings(node: object) -> Iterator[str]:
        if isinstance(node, str):
            yield node
        elif isinstance(node, list | dict):
            for child in node.values() if isinstance(node, dict) else node:
                yield from strings(child)

    try:
        return list(strings(json.loads("\n".join(line for _, line in file.lines()) or "[]")))
    except json.JSONDecodeError as error:
        message = f"This is not JSON: {error.msg}. Correct it, or save a name on each line of a .txt file."
        raise InputError(message, file.path, error.lineno) from None
