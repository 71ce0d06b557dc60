"""CSV, TSV, column files and CoNLL-U as documents. A cell that is not edited keeps its very characters."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from pathlib import Path

from deeplo.formats.documents.document import Document, Edit, Value, as_text, with_edits
from deeplo.formats.output import one_line, original_text, spreadsheet_text, text_output
from deeplo.formats.tables.csv_style import CsvStyle
from deeplo.formats.tables.row import Row
from deeplo.formats.tables.table import Table

_COLUMN_FILES = (".tsv", ".conll", ".iob", ".iob2", ".bio")
_EXTENSIONS = {"csv": (".csv",), "tsv": (".tsv",), "columns": _COLUMN_FILES, "conllu": (".conllu",)}
_MARK = "\ufeff"


class DelimitedDocument(Document):
    """A text table, copied as UTF-8. It gets a byte-order mark if it had one or another encoding, unless CoNLL-U."""

    def can_keep(self, output: Path | None) -> bool:
        extension = "" if output is None else output.suffix.lower()
        has_tabs_in_csv = extension == self.table.path.suffix.lower() == ".csv" and self.width() > 1
        return extension in _EXTENSIONS[self.table.format] or has_tabs_in_csv

    def _write_copy(self, output: Path, edits: Iterable[Edit]) -> None:
        spelling, is_conllu = _Spelling.of(self.table), self.table.format == "conllu"
        endings = (text[len(text.rstrip("\r\n")) :] for _, (text,) in self._records())
        line_end, is_open = "\n" if is_conllu else next(filter(None, endings), "\n"), False
        with text_output(output) as stream:
            stream.write(_MARK * (spelling.style.has_mark and not is_conllu))
            for row, changes in with_edits(self._records(), edits):
                record = line_end if row is None else row.cells[0]
                text = record.rstrip("\r\n")
                ending = "\n" if is_conllu else record[len(text) :]  # CoNLL-U allows no other
                stream.write(line_end * is_open + spelling.edited(text, changes) + ending)
                is_open = not ending

    def _records(self) -> Iterator[Row]:
        """Yield each row as one cell with its exact text and line end. A quoted cell may span several lines."""
        with self.table.path.open(encoding=str(self.table.facts["encoding"]), newline="") as file:
            first = file.readline().removeprefix(_MARK)
            lines = chain([first], file)
            starts = chain([1], (row.line for row in self.table.rows() if row.line > 1), [sys.maxsize])
            for start, end in pairwise(starts):
                if text := "".join(islice(lines, end - start)):
                    yield Row(start, [text])


@dataclass(frozen=True)
class _Spelling:
    """How a file writes its cells. `quote` is empty if it has no quoting. In a table, formulas are guarded."""

    style: CsvStyle
    quote: str
    is_table: bool
    quotes_all: bool
    is_padded: bool

    @classmethod
    def of(cls, table: Table) -> "_Spelling":
        assert table.dialect is not None
        delimiter, is_table = table.dialect.delimiter, table.format in ("csv", "tsv")
        style = CsvStyle(delimiter, CsvStyle.of(table.path, table.facts).has_mark)
        with table.path.open(encoding=str(table.facts["encoding"])) as file:
            start = [line for line in islice(file, 3) if delimiter in line]
            has_no_marks = not any('"' in line for line in chain(start, file))
        quote = table.dialect.quote or '"' * (is_table and has_no_marks)
        quotes_all = bool(quote and start) and all(f"{quote}{delimiter}{quote}" in line for line in start)
        return cls(style, quote, is_table, quotes_all, table.dialect.is_padded)

    def edited(self, record: str, changes: Mapping[int, Value]) -> str:
        if not record.strip(" ") and all(value is None for value in changes.values()):
            return record
        if not changes and not (self.is_table and re.search("[=+@-]", record)):
            return record
        cells = self._split(record) if record else []
        if self.is_table:
            cells = [self._guarded(cell) for cell in cells]
        empty = "_" if self.style.delimiter == " " else ""
        cells += [empty] * (max(changes, default=-1) + 1 - len(cells))
        for column, value in changes.items():
            cells[column] = self._spelt(value) or empty
        return self.style.delimiter.join(cells)

    def _split(self, record: str) -> list[str]:
        """Split a record into cells as they are written, with their quotation marks and padding."""
        if self.style.delimiter == " ":
            return re.findall("[^ ]+", record)
        if not self.quote or self.quote not in record:
            return record.split(self.style.delimiter)
        quote, delimiter = self.quote, re.escape(self.style.delimiter)
        padding = " *" if self.is_padded else ""
        cell = f"((?:{padding}{quote}(?:[^{quote}]|{quote}{quote})*+{quote})?[^{delimiter}]*){delimiter}"
        return re.findall(cell, record + self.style.delimiter)

    def _guarded(self, cell: str) -> str:
        """Add an apostrophe if a spreadsheet would run the cell as a formula. The readers remove it again."""
        text = cell.lstrip(" ") if self.is_padded else cell
        if self.quote and text.startswith(self.quote):
            text = text.rstrip(" ")[1:-1].replace(self.quote * 2, self.quote)
        return cell if original_text(text) != text or spreadsheet_text(text) == text else self._spelt(text)

    def _spelt(self, value: Value) -> str:
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        text = self.style.number(value) if isinstance(value, float) else as_text(value)
        if self.is_table and not is_number:
            text = spreadsheet_text(text)
        if not self.quote:
            return one_line(text)
        needs_quotes = any(mark in text for mark in (self.style.delimiter, self.quote, '"', "\n", "\r"))
        if needs_quotes or text.startswith(" ") or (self.quotes_all and text and not is_number):
            return self.quote + text.replace(self.quote, self.quote * 2) + self.quote
        return text
