"""The user's file, whole. Examples are views of its rows, and answers are written back into it as edits."""

import re
from collections.abc import Iterator
from pathlib import Path

from deeplo.formats.documents.delimited import DelimitedDocument
from deeplo.formats.documents.document import Document, Edit, JsonValue, Value
from deeplo.formats.documents.json_objects import JsonDocument
from deeplo.formats.documents.workbook import WorkbookDocument
from deeplo.formats.tables.delimited import Dialect, unquoted_lines
from deeplo.formats.tables.row import Row, row_of
from deeplo.formats.tables.table import Table
from deeplo.formats.text_file import TextFile

__all__ = ["Document", "Edit", "JsonValue", "Value", "column_document", "table_document"]


def table_document(table: Table) -> Document:
    """Return the document of a table from `read_table`. For any other table, only the cells can be kept."""
    if table.format == "xlsx":
        return WorkbookDocument(table)
    if table.objects is not None:
        return JsonDocument(table)
    return Document(table) if table.dialect is None else DelimitedDocument(table)


def column_document(path: Path, encoding: str | None, is_conllu: bool = False) -> Document:
    """Return the document of a column file or CoNLL-U. Each line is a row, and a comment has one cell."""
    file = TextFile(path, encoding)
    has_tabs = is_conllu or any("\t" in line.strip() and not line.startswith("#") for _, line in file.lines())
    is_quoted = has_tabs and any(one != other for one, other in zip(file.lines(), unquoted_lines(file), strict=False))
    facts: dict[str, str | int] = {"format": "conllu" if is_conllu else "columns", "encoding": file.encoding}

    def rows() -> Iterator[Row]:
        for number, line in unquoted_lines(file):
            yield row_of(number, line.split("\t") if has_tabs else re.findall("[^ ]+", line))

    dialect = Dialect("\t" if has_tabs else " ", '"' * is_quoted)
    return DelimitedDocument(Table(path, rows, facts, [], dialect=dialect))
