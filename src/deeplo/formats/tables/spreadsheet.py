"""Reading .xlsx workbooks, with each cell as it was typed."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import regex

from deeplo.core import limits
from deeplo.core.errors import InputError, Notice, nearest_choices, quoted
from deeplo.core.system.files import require_file
from deeplo.core.system.windows import shell_words
from deeplo.formats.tables.row import Row, row_of

_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")  # how the format spells characters that XML cannot hold
_NOTE_ROWS = 5
_SMALL_BYTES = 10_000_000
# Error values are translated: #VALUE! is #WERT! in German and #¡VALOR! in Spanish. Those for #N/A have no final mark.
_ERROR_VALUE = regex.compile(
    r"#[¡¿]?\p{Lu}[\p{Lu}/0]+[!?]|#(?:N/[ABD]|N\.[A-Z]\.?|NV|Н/Д|SAKNAS|PUUTTUU|YOK)|Err:5\d\d"
)


class NoResult(str):
    """A formula without a stored result, or an error value. It is never a label, but `-ish` or `=)` may be a text."""


class Sheet(NamedTuple):
    name: str
    rows: list[Row]
    notices: list[Notice]


def has_no_value(cell: str) -> bool:
    """Whether the cell is a formula without a result, or an error value as Excel or LibreOffice saves it to CSV."""
    return isinstance(cell, NoResult) or _ERROR_VALUE.fullmatch(cell.strip()) is not None


def is_spreadsheet(path: Path) -> bool:
    require_file(path)
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def read_sheet(path: Path, name: str | None, fits: Callable[[Sequence[Row]], bool] | None = None) -> Sheet:
    """Read the named sheet, or else the only one with data. A formula gives its stored result, if any."""
    with _workbook(path, results=False) as workbook:
        names = [sheet.title for sheet in workbook.worksheets]
        if name is not None and name not in names:
            message = f"There is no sheet {quoted(name)}. {nearest_choices(name, names)}"
            raise InputError(message, path, key="dataset.format")
        visible = [sheet.title for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        reader = _Reader(path)
        sheets = {title: reader.rows(workbook[title]) for title in ([name] if name else visible or names)}
        name = _data_sheet(sheets, fits, path)
    rows = sheets.pop(name)
    if reader.saw_formula:
        with _workbook(path, results=True) as workbook:
            for row, results in zip(rows, _Reader(path).rows(workbook[name]), strict=False):
                for number, result in enumerate(results.cells):
                    if result and not isinstance(result, NoResult):
                        row.cells[number] = result
    notices = []
    if others := [title for title, other in sheets.items() if any(row.cells for row in other)]:
        message = f"Only the sheet {quoted(name)} is read. For another, set dataset.format=xlsx:{others[0]}."
        notices.append(Notice(message, path))
    return Sheet(name, rows, notices)


def _data_sheet(sheets: dict[str, list[Row]], fits: Callable[[Sequence[Row]], bool] | None, path: Path) -> str:
    """Return the name of the only sheet that `fits`, or else of the only one with more than a few notes."""
    filled = {title: [row for row in rows if row.cells] for title, rows in sheets.items()}
    sizes = {title: sum(row.filled for row in rows) for title, rows in filled.items()}
    largest = max(sizes.values())
    titles = [title for title, rows in filled.items() if fits and fits(rows)]
    titles = titles or [title for title, rows in filled.items() if len(rows) > _NOTE_ROWS or 2 * sizes[title] > largest]
    if len(titles) > 1:
        choices = " or ".join(shell_words([f"dataset.format=xlsx:{title}"]) for title in titles[:8])
        message = f"Several sheets could hold the data. Choose with {choices}, or save that sheet as a file of its own."
        raise InputError(message, path, key="dataset.format")
    return next(iter(titles or sheets))


@contextmanager
def _workbook(path: Path, results: bool) -> Iterator[Any]:
    import openpyxl

    try:
        _require_modest_size(path)
        with warnings.catch_warnings(), path.open("rb") as file:
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=results, keep_links=False)) as book:
                yield book
    except InputError:
        raise
    except Exception as error:  # damaged parts fail in zipfile, zlib, the XML parser and openpyxl, each in its own way
        if path.suffix.lower() == ".ods":
            raise InputError("This is LibreOffice's own format. Save it as .xlsx.", path) from error
        message = "This is a zip or Office file, but no .xlsx workbook that can be read."
        raise InputError(f"{message} Unpack it, or save it as .xlsx, CSV or plain text.", path) from error


def _require_modest_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    limit = min(limits.SPREADSHEET_BYTES, max(_SMALL_BYTES, limits.SPREADSHEET_EXPANSION * path.stat().st_size))
    if unpacked > limit:
        raise InputError(f"This unpacks to {unpacked:,} bytes, and its limit is {limit:,}. Save it as CSV.", path)


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.saw_formula = False
        self._cells = self._characters = 0

    def rows(self, sheet: Any) -> list[Row]:
        sheet.reset_dimensions()  # the size that a sheet declares is often wrong
        rows: list[Row] = []
        for line, cells in enumerate(sheet.iter_rows(), 1):
            self._cells += len(cells)
            filled = {number: cell for number, cell in enumerate(cells) if cell.value is not None}
            texts = [""] * (max(filled, default=-1) + 1)
            for number, cell in filled.items():
                texts[number] = self._text(cell)
                self._characters += len(texts[number])
            if (
                line > limits.SPREADSHEET_ROWS
                or self._cells > limits.SPREADSHEET_CELLS
                or self._characters > limits.FILE_BYTES
            ):
                raise InputError(
                    f"The workbook is over the limit of {limits.SPREADSHEET_ROWS:,} rows, "
                    f"{limits.SPREADSHEET_CELLS:,} cells or {limits.FILE_BYTES:,} characters. "
                    "Delete its unused rows and columns, or save it as CSV.",
                    self.path,
                    line,
                )
            rows.append(row_of(line, texts))
        return rows

    def _text(self, cell: Any) -> str:
        value = cell.value
        self.saw_formula |= cell.data_type == "f"
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, int | float):
            return _number(value, cell.number_format)
        if isinstance(value, datetime.datetime):
            value = value.isoformat(" ").removesuffix(" 00:00:00")
        text = _ESCAPED.sub(_character, str(getattr(value, "text", value))).replace("\r\n", "\n")
        return NoResult(text) if cell.data_type in ("e", "f") else text


def _number(value: float, number_format: str) -> str:
    """Format a number as the sheet shows it, such as 01 or 1.0, if its format is only digits and loses nothing."""
    if shape := re.fullmatch(r"(0+)(?:\.(0+))?", number_format or ""):
        shown = f"{value:0{len(shape[0]) + (value < 0)}.{len(shape[2] or '')}f}"
        if float(shown) == value:
            return shown
    return str(value) if isinstance(value, int) else f"{value:.15g}"


def _character(escape: re.Match[str]) -> str:
    code = int(escape[1], 16)
    return escape[0] if 0xD800 <= code <= 0xDFFF else chr(code)
