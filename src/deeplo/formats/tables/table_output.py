"""Writing rows as CSV, TSV, JSON Lines or xlsx, one at a time, so that text stays text in a spreadsheet."""

import csv
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from deeplo.formats.output import json_line, output_extension, spreadsheet_text, text_output
from deeplo.formats.tables.csv_style import PLAIN, CsvStyle
from deeplo.formats.tables.sheet_output import new_sheet, new_workbook, require_row_in_sheet, sheet_cell
from deeplo.formats.tables.table import TABLE_EXTENSIONS

Cell = str | float | None
WriteRow = Callable[[Sequence[Cell]], object]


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
    lines = count(1)
    with new_workbook(output) as workbook:
        sheet = new_sheet(workbook, "Sheet1")

        def write(row: Sequence[Cell]) -> None:
            require_row_in_sheet(line := next(lines), output)
            sheet.append([sheet_cell(sheet, value, output, line) if value not in ("", None) else None for value in row])

        yield write
