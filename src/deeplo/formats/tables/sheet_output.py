"""Writing a new .xlsx workbook, in which text stays text.

openpyxl keeps each sheet in a temporary file, and on a full disk it fails in finalizers, where no error can be caught.
So sheets are built in memory, and the only write to the disk is that of the finished file.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from deeplo.core import limits
from deeplo.core.errors import InputError
from deeplo.core.system.files import replacing

_CELL_CHARACTERS = 32_767
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


@contextmanager
def new_workbook(output: Path) -> Iterator[Any]:
    """Yield a write-only workbook, which is saved if the block succeeds. Add its sheets with `new_sheet`."""
    import openpyxl
    from openpyxl.writer.excel import ExcelWriter

    class Writer(ExcelWriter):  # type: ignore[misc]
        def write_worksheet(self, sheet: Any) -> None:
            sheet._drawing, sheet._rels = None, sheet._writer._rels
            self._archive.writestr(sheet.path[1:], sheet._writer.read())
            self.manifest.append(sheet)

    workbook, packed = openpyxl.Workbook(write_only=True), io.BytesIO()
    try:
        yield workbook
    finally:
        for sheet in workbook.worksheets:
            sheet.close()
    Writer(workbook, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED)).save()
    with replacing(output) as scratch:
        scratch.write_bytes(packed.getbuffer())


def new_sheet(workbook: Any, title: str) -> Any:
    """Add a sheet that is written to memory. Set its widths and panes before its first row."""
    from openpyxl.worksheet._writer import WorksheetWriter

    sheet = workbook.create_sheet(title)

    def start_writing() -> None:
        if sheet._writer is None:
            sheet._writer = WorksheetWriter(sheet, io.BytesIO())
            sheet._writer.write_top()

    sheet._get_writer = start_writing
    return sheet


def sheet_cell(sheet: Any, value: str | float | None, output: Path, line: int) -> Any:
    """Make a cell for a write-only sheet. Text never becomes a formula or a number, even when someone edits it."""
    from openpyxl.cell import WriteOnlyCell

    if not isinstance(value, str):
        return WriteOnlyCell(sheet, value)
    cell = WriteOnlyCell(sheet, sheet_text(value, output, line))
    cell.data_type, cell.number_format = "s", "@"
    return cell


def sheet_text(value: str, output: Path, line: int) -> str:
    """Escape the characters that XML cannot hold, as the .xlsx format does."""
    text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
    if len(text) > _CELL_CHARACTERS:
        raise InputError(f"A cell holds at most {_CELL_CHARACTERS:,} characters. Write .csv instead.", output, line)
    return text


def require_row_in_sheet(line: int, output: Path) -> None:
    if line > limits.SPREADSHEET_ROWS:
        raise InputError(f"A sheet holds at most {limits.SPREADSHEET_ROWS:,} rows. Write .csv instead.", output)
