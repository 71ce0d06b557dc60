"""Reading CSV and TSV in a given dialect, and checking whether a CSV library could have written a file."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from deeplo.core import limits
from deeplo.core.errors import InputError
from deeplo.formats.output import original_text
from deeplo.formats.tables.row import Row, row_of
from deeplo.formats.text_file import TextFile

DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
QUOTES = {'"': "double", "'": "single", "": "none"}
EXCEL_HINT = re.compile(r'"?sep=(.)"?[\t;,]*', re.IGNORECASE)


class QuotingError(InputError):
    """A quoted cell is not closed properly."""


@dataclass(frozen=True)
class Dialect:
    """How cells are separated. An empty `quote` means no quoting; `is_padded` allows spaces around quoted cells."""

    delimiter: str
    quote: str = '"'
    is_padded: bool = False

    def rows(self, file: TextFile) -> Iterator[Row]:
        for line, cells in self.split(file):
            if len(cells) > limits.TABLE_COLUMNS:
                message = f"This row is over the limit of {limits.TABLE_COLUMNS:,} columns. Give each example a line."
                raise InputError(message, file.path, line)
            yield row_of(line, [original_text(cell) for cell in cells])

    def split(self, file: TextFile) -> Iterator[tuple[int, list[str]]]:
        lines = _table_lines(file)
        if not self.quote:
            yield from enumerate((line.split(self.delimiter) for line in lines), 1)
            return
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
        reader = csv.reader(
            (f"{_without_padding(line) if self.is_padded else line}\n" for line in lines),
            delimiter=self.delimiter,
            quotechar=self.quote,
            skipinitialspace=self.is_padded,
            strict=True,
        )
        start = 1
        try:
            for cells in reader:
                yield start, cells
                start = reader.line_num + 1
        except csv.Error:
            message = (
                'A cell starts with a quotation mark and does not end with one. Write it as "say ""hi"" now", with '
                "the inner marks doubled. If the marks in this file are all text, set dataset.quote=none."
            )
            raise QuotingError(message, file.path, start, key="dataset.quote") from None

    def is_written_by_program(self, file: TextFile) -> bool:
        """Whether the file has quoted cells, and has them just as a spreadsheet or a CSV library writes them.

        Such a writer leaves no quotation mark bare, and quotes only for a reason: the cell holds a quotation mark,
        the delimiter or a line break; or it holds a comma, and all such cells are quoted; or all text is quoted.
        """
        mark, delimiter = re.escape(self.quote), re.escape(self.delimiter)
        cell = re.compile(rf"(?:{mark}((?:[^{mark}]|{mark}{mark})*+){mark}|([^{mark}{delimiter}]*+))(?:{delimiter}|\Z)")
        needed = quoted_comma = bare_comma = bare_text = False
        quoted_cells = 0
        for record in _records(_table_lines(file), self.quote):
            position = 0
            while position < len(record):
                if (found := cell.match(record, position)) is None:
                    return False
                position, (inside, bare) = found.end(), found.groups()
                if inside is None:
                    bare_comma |= "," in bare
                    bare_text = bare_text or any(map(str.isalpha, bare))
                else:
                    quoted_cells += 1
                    needed = needed or any(character in inside for character in (self.quote, self.delimiter, "\n"))
                    quoted_comma |= "," in inside
        return needed or (quoted_comma and not bare_comma) or (quoted_cells > 1 and not bare_text)


def unquoted_lines(file: TextFile) -> Iterator[tuple[int, str]]:
    """Yield the lines of a file of tokens, without any quotation marks that a spreadsheet added in saving it."""
    dialect = Dialect("\t")
    if not (any('"' in line for _, line in file.lines()) and dialect.is_written_by_program(file)):
        return file.lines()
    # Two marks that are tokens seem to quote the tabs between them. A long run of marks is a token too.
    if any("\t" in cell or (len(cell) > 3 and not cell.strip('"')) for _, row in dialect.split(file) for cell in row):
        return file.lines()
    return ((number, "\t".join(cells)) for number, cells in dialect.split(file))


def _table_lines(file: TextFile) -> Iterator[str]:
    return ("" if number == 1 and EXCEL_HINT.fullmatch(line) else line for number, line in file.lines())


def _without_padding(line: str) -> str:
    """Drop spaces after a closing quotation mark. After an opening or a doubled one, they belong to the cell."""
    stripped = line.rstrip(" ")
    before = stripped.rstrip('"')
    closes = (len(stripped) - len(before)) % 2 and before and before[-1] not in DELIMITERS
    return stripped if closes else line


def _records(lines: Iterable[str], quote: str) -> Iterator[str]:
    """Join lines for as long as a quotation is open."""
    record = ""
    for line in lines:
        is_open = bool(record) != (line.count(quote) % 2 == 1)
        record += f"{line}\n" if is_open else line
        if not is_open or len(record) > limits.LINE_CHARACTERS:
            yield record
            record = ""
    yield record
