"""Writing rows as CSV, TSV, JSON Lines or xlsx, one at a time, so that text stays text in a spreadsheet."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from deeplo.data import limits
from deeplo.data.errors import InputError
from deeplo.data.files import replacing
from deeplo.data.formats.csv_style import PLAIN, CsvStyle
from deeplo.data.formats.output import json_line, output_extension, spreadsheet_text, text_output
from deeplo.data.formats.tables import TABLE_EXTENSIONS

Cell = str | float | None
WriteRow = Callable[[Sequence[Cell]], object]

_CELL_CHARACTERS = 32_767
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


@contextmanager
def table_output(output: Path | None, header: Sequence[str], style: CsvStyle = PLAIN) -> Iterator[WriteRow]:
    """Yield a function that writes a row, in the format that the extension names; TSV on standard output.

    An empty header is not written. `style` applies to CSV.
    """
    extension = output_extension(output, TABLE_EXTENSIONS, default=".tsv")
    if output is not None and extension == ".xlsx":
        with _sheet_output(output) as write:
            if header:
                write(header)
            yield write
        return
    with text_output(output) as stream:
        if extension == ".jsonl":
            yield lambda row: stream.write(json_line(dict(zip(header, row, strict=False))))
            return
        style = style if extension == ".csv" else CsvStyle("\t")
        stream.write("\ufeff" * style.has_mark)
        writer = csv.writer(stream, delimiter=style.delimiter, lineterminator="\n")
        if header:
            writer.writerow([_delimited(name, style) for name in header])
        yield lambda row: writer.writerow([_delimited(cell, style) for cell in row])


def _delimited(cell: Cell, style: CsvStyle) -> Cell:
    if not isinstance(cell, str):
        return None if cell is None else style.number(cell)
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    if style.delimiter == "\t" and "\n" in cell:
        cell = cell.replace("\t", " ")  # with both, a quoted cell cannot be told from two rows
    return spreadsheet_text(cell)


@contextmanager
def _sheet_output(output: Path) -> Iterator[WriteRow]:
    import openpyxl

    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("Sheet1")
    lines = count(1)

    def write(row: Sequence[Cell]) -> None:
        if (line := next(lines)) > limits.SPREADSHEET_ROWS:
            raise InputError(f"A sheet holds at most {limits.SPREADSHEET_ROWS:,} rows. Write .csv instead.", output)
        sheet.append([sheet_cell(sheet, value, output, line) if value not in ("", None) else None for value in row])

    try:
        yield write
        with replacing(output) as scratch:
            workbook.save(scratch)
    finally:
        if not sheet.closed:
            sheet.close()


def sheet_cell(sheet: Any, value: Cell, output: Path, line: int) -> Any:
    """A cell of a write-only sheet. Text is never a formula or a number, now or when someone edits it."""
    from openpyxl.cell import WriteOnlyCell

    if not isinstance(value, str):
        return WriteOnlyCell(sheet, value)
    text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
    if len(text) > _CELL_CHARACTERS:
        raise InputError(f"A cell holds at most {_CELL_CHARACTERS:,} characters. Write .csv instead.", output, line)
    cell = WriteOnlyCell(sheet, text)
    cell.data_type, cell.number_format = "s", "@"
    return cell
