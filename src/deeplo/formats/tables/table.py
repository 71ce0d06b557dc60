"""CSV, TSV, JSON Lines and xlsx, all seen as rows of strings. `layout` finds their columns; `table_output` writes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from deeplo.core.errors import Notice
from deeplo.core.read_options import ReadOptions
from deeplo.formats.position import reporting
from deeplo.formats.tables.delimited import DELIMITERS, QUOTES, Dialect
from deeplo.formats.tables.dialects import find_dialect
from deeplo.formats.tables.json_lines import json_objects, json_rows, looks_like_json
from deeplo.formats.tables.row import Row
from deeplo.formats.tables.spreadsheet import is_spreadsheet, read_sheet
from deeplo.formats.text_file import TextFile

TABLE_FORMATS = ("csv", "tsv", "jsonl", "xlsx")
TABLE_EXTENSIONS = (".csv", ".tsv", ".jsonl", ".xlsx")


@dataclass(frozen=True)
class Table:
    """An open table. Each call of `rows` yields every row from the top, including titles, the header and empty rows.

    The keys of JSON Lines come first, as a header on line 0.
    """

    path: Path
    rows: Callable[[], Iterator[Row]]
    facts: dict[str, str | int]
    notices: list[Notice]
    objects: Callable[[], Iterator[tuple[int, dict[str, Any]]]] | None = None
    """For JSON, this yields the line and the original object of each row, which `json_text` can write again."""
    dialect: Dialect | None = None

    @property
    def format(self) -> str:
        return str(self.facts["format"])


def read_table(path: Path, options: ReadOptions, fits: Callable[[Sequence[Row]], bool] | None = None) -> Table:
    """Open a table, telling its format from its content, since extensions are often wrong. `fits` picks a sheet."""
    given = options.format_among(TABLE_FORMATS, "tables") or ""
    if is_spreadsheet(path):
        sheet = read_sheet(path, (options.format or "").partition(":")[2] or None, fits)
        rows = partial(reporting, sheet.rows, path, lambda count: count / len(sheet.rows))
        return Table(path, rows, {"format": "xlsx", "sheet": sheet.name}, sheet.notices)
    file = TextFile(path, options.encoding)
    if given == "jsonl" or (given in ("", "xlsx") and looks_like_json(file)):
        facts: dict[str, str | int] = {"format": "jsonl", "encoding": file.encoding}
        objects = partial(json_objects, file)
        return Table(path, partial(json_rows, objects, path), facts, [], objects=objects)
    return delimited_table(file, find_dialect(file, options))


def delimited_table(file: TextFile, dialect: Dialect) -> Table:
    facts: dict[str, str | int] = {"format": "tsv" if dialect.delimiter == "\t" else "csv", "encoding": file.encoding}
    if dialect.delimiter not in "\t,":
        facts["delimiter"] = DELIMITERS.get(dialect.delimiter, dialect.delimiter)
    if dialect.quote not in '"':
        facts["quote"] = QUOTES.get(dialect.quote, dialect.quote)
    return Table(file.path, lambda: dialect.rows(file), facts, [], dialect=dialect)
