"""CSV, TSV, JSON Lines and xlsx, all seen as rows of strings. `layout` finds their columns; `table_output` writes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deeplo.data.errors import Notice
from deeplo.data.formats.delimited import DELIMITERS, Dialect, guess_dialect
from deeplo.data.formats.json_lines import json_objects, json_rows, looks_like_json
from deeplo.data.formats.options import ReadOptions
from deeplo.data.formats.row import Row
from deeplo.data.formats.spreadsheet import is_spreadsheet, read_sheet
from deeplo.data.formats.text_file import TextFile

TABLE_FORMATS = ("csv", "tsv", "jsonl", "xlsx")
TABLE_EXTENSIONS = (".csv", ".tsv", ".jsonl", ".xlsx")


@dataclass(frozen=True)
class Table:
    """Each call of `rows` starts from the top, and gives every row: titles, the header, and empty ones without cells.

    The keys of JSON Lines come first, as a header on line 0.
    """

    path: Path
    rows: Callable[[], Iterator[Row]]
    facts: dict[str, str | int]
    notices: list[Notice]
    objects: Callable[[], Iterator[tuple[int, dict[str, Any]]]] | None = None
    """Of JSON: the line and the untouched object of each row below the header, in order. `json_text` writes one."""
    dialect: Dialect | None = None

    @property
    def format(self) -> str:
        return str(self.facts["format"])


def read_table(path: Path, options: ReadOptions) -> Table:
    """The format is told from the content, since a file's extension is often wrong."""
    given = options.format_among(TABLE_FORMATS, "tables") or ""
    if is_spreadsheet(path):
        sheet = read_sheet(path, (options.format or "").partition(":")[2] or None)
        return Table(path, lambda: iter(sheet.rows), {"format": "xlsx", "sheet": sheet.name}, sheet.notices)
    file = TextFile(path, options.encoding)
    if given == "jsonl" or (given in ("", "xlsx") and looks_like_json(file)):
        facts: dict[str, str | int] = {"format": "jsonl", "encoding": file.encoding}
        return Table(path, lambda: json_rows(file), facts, [], objects=lambda: json_objects(file))
    return delimited_table(file, guess_dialect(file, {"tsv": "\t", "csv": ";,|"}.get(given, "".join(DELIMITERS))))


def delimited_table(file: TextFile, dialect: Dialect) -> Table:
    facts: dict[str, str | int] = {"format": "tsv" if dialect.delimiter == "\t" else "csv", "encoding": file.encoding}
    if dialect.delimiter not in "\t,":
        facts["delimiter"] = DELIMITERS[dialect.delimiter]
    return Table(file.path, lambda: dialect.rows(file), facts, [], dialect=dialect)
