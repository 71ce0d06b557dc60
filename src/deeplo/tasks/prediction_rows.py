"""Writing predictions for tasks that have one input and one label in a row."""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from deeplo.core.examples import Prediction
from deeplo.formats.documents import Document, Edit, table_document
from deeplo.formats.output import one_line, output_extension, rounded, text_output
from deeplo.formats.tables.json_lines import json_text
from deeplo.formats.tables.layout import Layout
from deeplo.formats.tables.row import Row, trimmed
from deeplo.formats.tables.table import TABLE_EXTENSIONS, Table

OUTPUT_EXTENSIONS = (*TABLE_EXTENSIONS, ".txt")
ANSWER_COLUMNS = ("prediction", "confidence")


def write_predictions(layout: Layout, labelled: Iterable[tuple[Row, Prediction]], output: Path | None) -> int:
    """Write a prediction for each of the layout's rows, and return how many had a text."""
    extension = output_extension(output, OUTPUT_EXTENSIONS, default=".txt")
    written = 0

    def answers() -> Iterator[tuple[Row, str, float]]:
        nonlocal written
        for row, prediction in labelled:
            written += bool(prediction.label)
            yield row, str(prediction.label), rounded(prediction.confidence)

    if extension in (".txt", ".jsonl"):
        objects = JsonObjects(layout.table)
        with text_output(output) as stream:
            for row, label, confidence in answers():
                fields = {"input": row.cell(layout.input), "prediction": label, "confidence": confidence}
                stream.write(objects.line_with(row.line, fields) if extension == ".jsonl" else one_line(label) + "\n")
        return written
    document, start = table_document(layout.table), layout.header.line if layout.header else 0
    names = [] if layout.header is None else layout.header.cells
    width = max(document.width(start), len(names), 1)
    edits = (
        Edit(row.line, {width: label or None, width + 1: confidence if label else None})
        for row, label, confidence in answers()
    )
    titles = header_edits(document, names, width, ANSWER_COLUMNS, {layout.input: "input"})
    document.write(output, heapq.merge(titles, edits, key=lambda edit: edit.line), start, [layout.input])
    return written


def header_edits(
    document: Document, header: Sequence[str], width: int, added: Sequence[str], known: Mapping[int, str]
) -> list[Edit]:
    """Name the columns that are `added` from column `width` on, in the header and in each repeat of it.

    A table without a header gets one, in which the `known` columns have their names.
    """
    names = dict(enumerate((unused(name, header) for name in added), width))
    if header:
        wanted = trimmed(header)
        return [Edit(row.line, names) for row in document.table.rows() if trimmed(row.cells) == wanted]
    first = next((row.line for row in document.table.rows() if row.cells), 1)
    return [Edit(first - 1, {n: known.get(n, f"column {n + 1}") for n in range(width)} | names, is_new=True)]


def unused(name: str, taken: Sequence[str]) -> str:
    return unused(f"new_{name}", taken) if name in taken else name


class JsonObjects:
    """Gives the objects of a JSON table in the order of their lines. Any other table has none."""

    def __init__(self, table: Table | None) -> None:
        self._objects = iter(()) if table is None or table.objects is None else table.objects()

    def line_with(self, line: int | None, answers: Mapping[str, Any]) -> str:
        """Add the answers to the object from `line`, or to the next. A field in their way becomes `old_NAME`."""
        own = next((fields for number, fields in self._objects if line in (number, None)), {})
        for name in answers.keys() & own.keys():
            if own[name] != answers[name]:
                kept = f"old_{name}"
                while kept in own:
                    kept = f"old_{kept}"
                own = {kept if key == name else key: value for key, value in own.items()}
        return json_text(own | dict(answers)) + "\n"
