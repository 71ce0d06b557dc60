"""CSV and TSV: which delimiter a file has, and whether its quotation marks are text or markup."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import dropwhile, islice

from deeplo.data import limits
from deeplo.data.errors import InputError
from deeplo.data.formats.output import original_text
from deeplo.data.formats.row import Row, row_of, usual_width
from deeplo.data.formats.text_file import TextFile

DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}  # a tie goes to the earlier
_SAMPLE_LINES = 1000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[\t;,]*', re.IGNORECASE)
_QUOTED = re.compile(r'(?:^|(?<=[\t;,|])) ?"(?:[^"]|"")*+" *(?=[\t;,|]|$)', re.MULTILINE)
# In TSV, two stray marks may have whole rows between them.
_QUOTED_AMONG_TABS = re.compile(r'(?:^|(?<=[\t;,|]))"(?:(?:[^"\t]|"")*+|(?:[^"\n]|"")*+)"(?=[\t;,|]|$)', re.MULTILINE)
_TSV_CELL = re.compile(r'(?:"((?:[^"]|"")*+)"|([^"\t]*+))(?:\t|\Z)')


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    has_quoting: bool = True

    def rows(self, file: TextFile) -> Iterator[Row]:
        for line, cells in self.split(file):
            if len(cells) > limits.TABLE_COLUMNS:
                message = f"This row is over the limit of {limits.TABLE_COLUMNS:,} columns. Give each example a line."
                raise InputError(message, file.path, line)
            yield row_of(line, [original_text(cell) for cell in cells])

    def split(self, file: TextFile) -> Iterator[tuple[int, list[str]]]:
        lines = ("" if number == 1 and _EXCEL_HINT.fullmatch(line) else line for number, line in file.lines())
        if not self.has_quoting:
            yield from enumerate((line.split(self.delimiter) for line in lines), 1)
            return
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
        reader = csv.reader(
            (f"{_without_padding(line)}\n" for line in lines),
            delimiter=self.delimiter,
            skipinitialspace=self.delimiter != "\t",
            strict=True,
        )
        start = 1
        try:
            for cells in reader:
                yield start, cells
                start = reader.line_num + 1
        except csv.Error:
            raise InputError(
                'A cell starts with a quotation mark and does not end with one. Write it as "say ""hi"" now": '
                "in quotation marks, with those inside it doubled.",
                file.path,
                start,
            ) from None


def _without_padding(line: str) -> str:
    """Drop spaces after a closing quotation mark. After an opening or a doubled one, they belong to the cell."""
    stripped = line.rstrip(" ")
    before = stripped.rstrip('"')
    closes = (len(stripped) - len(before)) % 2 and before and before[-1] not in DELIMITERS
    return stripped if closes else line


def guess_dialect(file: TextFile, delimiters: str) -> Dialect:
    """The delimiter that gives most rows one width. A file that none splits is read as TSV of one column."""
    lines = [line for _, line in islice(file.lines(), _SAMPLE_LINES)]
    if lines and (hint := _EXCEL_HINT.fullmatch(lines[0])) and hint[1] in DELIMITERS:
        delimiter = hint[1]
    else:
        shares = {delimiter: _share_split_evenly(lines, delimiter) for delimiter in delimiters}
        delimiter = max(shares, key=shares.__getitem__)
        # Tabs hardly occur in text, so half of the lines is enough for them.
        if shares[delimiter] < 0.5 or (shares.get("\t", 0) >= 0.5 and file.path.suffix.lower() != ".csv"):
            delimiter = "\t"
    return Dialect(delimiter, delimiter != "\t" or is_quoted_tsv(line for _, line in file.lines()))


def ragged_dialect(file: TextFile) -> Dialect:
    """For rows that may differ in length: unless some delimiter gives them one width, the commonest."""
    lines = [line for _, line in islice(file.lines(), _SAMPLE_LINES)]
    if any(_share_split_evenly(lines, delimiter) >= 0.9 for delimiter in ";,|"):
        return guess_dialect(file, ";,|")
    return Dialect(max(";,|", key="".join(lines).count))


def _share_split_evenly(lines: list[str], delimiter: str) -> float:
    text = "\n".join(lines)
    text = (_QUOTED_AMONG_TABS if delimiter == "\t" else _QUOTED).sub("x", text)
    rows = [line.split(delimiter) for line in text.split("\n") if line.strip(" \t;,|")]
    width = usual_width(row for row in rows if len(row) > 1)
    below_titles = list(dropwhile(lambda row: len(row) != width, rows))
    even = sum(len(row) == width for row in rows)
    share = even / len(rows) if rows else 0
    return max(share, 0.5) if even == len(below_titles) > 1 and len(rows) - even <= 5 else share


def unquoted_lines(file: TextFile) -> Iterator[tuple[int, str]]:
    """The lines of a file with tabs, less the quotation marks that a spreadsheet added, if one has saved it."""
    if not is_quoted_tsv(line for _, line in file.lines()):
        return file.lines()
    return ((number, "\t".join(cells)) for number, cells in Dialect("\t").split(file))


def is_quoted_tsv(lines: Iterable[str]) -> bool:
    """Whether a spreadsheet or a CSV library wrote this. In any other TSV, a quotation mark is text like the rest.

    Such a writer leaves no quotation mark bare, and quotes only for a reason: the cell holds a quotation mark, tab or
    line break; or it holds a comma, and all of those are quoted; or all text is quoted.
    """
    needed = quoted_comma = bare_comma = bare_text = False
    quoted_cells = 0
    tabs_in_plain_rows: Counter[int] = Counter()
    tabs_with_quoted_ones = set()
    for record in _records(lines):
        if '"' not in record:
            tabs_in_plain_rows[record.count("\t")] += bool(record.strip())
            bare_comma |= "," in record
            bare_text = bare_text or any(map(str.isalpha, record))
            continue
        position = 0
        while position < len(record):
            if (cell := _TSV_CELL.match(record, position)) is None:
                return False
            position, (inside, bare) = cell.end(), cell.groups()
            if inside is None:
                bare_comma |= "," in bare
                bare_text = bare_text or any(map(str.isalpha, bare))
                continue
            if _is_unlike_a_cell(inside):
                return False
            if "\t" in inside:
                tabs_with_quoted_ones.add(record.count("\t"))
            quoted_cells += 1
            needed |= any(character in inside for character in '"\t\n')
            quoted_comma |= "," in inside
    if any(tabs in tabs_with_quoted_ones for tabs, _ in tabs_in_plain_rows.most_common(1)):
        return False  # that row needs its quoted tab to be as wide as the others
    return needed or (quoted_comma and not bare_comma) or (quoted_cells > 1 and not bare_text)


def _is_unlike_a_cell(inside: str) -> bool:
    """Whether the marks round this are two tokens, two strays with rows between, or the ends of one long run."""
    return inside == "\t" or ("\t" in inside and "\n" in inside) or (len(inside) > 6 and not inside.strip('"'))


def _records(lines: Iterable[str]) -> Iterator[str]:
    """Lines, joined for as long as a quotation is open."""
    record = ""
    for line in lines:
        is_open = bool(record) != (line.count('"') % 2 == 1)
        record += f"{line}\n" if is_open else line
        if not is_open or len(record) > limits.LINE_CHARACTERS:
            yield record
            record = ""
    yield record
