"""Writing predictions for tasks that have one input and one label in a row."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from deeplo.data.examples import Prediction
from deeplo.data.formats.csv_style import CsvStyle
from deeplo.data.formats.layout import Layout
from deeplo.data.formats.output import json_line, one_line, output_extension, rounded, text_output
from deeplo.data.formats.row import Row
from deeplo.data.formats.table_output import Cell, table_output
from deeplo.data.formats.tables import TABLE_EXTENSIONS

OUTPUT_EXTENSIONS = (*TABLE_EXTENSIONS, ".txt")
_COUNT = re.compile("0|[1-9][0-9]{0,8}")


def write_predictions(layout: Layout, labelled: Iterable[tuple[Row, Prediction]], output: Path | None) -> int:
    """Write a row for each row, an empty one for an empty one, and return how many had a text."""
    extension = output_extension(output, OUTPUT_EXTENSIONS, default=".txt")
    written = 0
    if extension in (".txt", ".jsonl"):
        with text_output(output) as stream:
            for row, prediction in labelled:
                label, confidence = str(prediction.label), rounded(prediction.confidence)
                fields = {"input": row.cell(layout.input), "prediction": label, "confidence": confidence}
                stream.write(json_line(fields) if extension == ".jsonl" else one_line(label) + "\n")
                written += bool(label)
        return written
    names = _column_names(layout)
    with table_output(output, with_predictions(names), CsvStyle.of(layout.table.path, layout.facts)) as write:
        for row, prediction in labelled:
            added = [str(prediction.label), rounded(prediction.confidence)] if prediction.label else [None, None]
            write([*kept_cells(row, len(names), layout.input), *added])
            written += bool(prediction.label)
    return written


def with_predictions(names: Sequence[str]) -> list[str]:
    return [*names, _unused("prediction", names), _unused("confidence", names)]


def kept_cells(row: Row, width: int, text_column: int | None) -> list[Cell]:
    """The user's cells. Ids and counts are written as numbers, so that a workbook still sorts by them."""
    cells = enumerate(map(row.cell, range(width)))
    return [int(cell) if number != text_column and _COUNT.fullmatch(cell) else cell for number, cell in cells]


def _column_names(layout: Layout) -> list[str]:
    if layout.header is not None:
        return [layout.header.cell(number) for number in range(max(layout.width, len(layout.header.cells)))]
    return ["input" if number == layout.input else f"column {number + 1}" for number in range(layout.width or 1)]


def _unused(name: str, taken: Sequence[str]) -> str:
    return _unused(f"new_{name}", taken) if name in taken else name
