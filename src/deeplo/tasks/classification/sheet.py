"""Giving the user's table back with a prediction, its probabilities, and the source of each row's label."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

from deeplo.core.examples import Label, Prediction
from deeplo.core.read_options import ReadOptions
from deeplo.core.task import Annotated, Predict, Task
from deeplo.formats.documents import Edit, table_document
from deeplo.formats.output import one_line, output_extension, rounded, text_output
from deeplo.formats.tables.column_roles import is_answer
from deeplo.formats.tables.layout import Layout
from deeplo.formats.tables.row import Row, is_number, plain
from deeplo.formats.tables.spreadsheet import has_no_value
from deeplo.tasks.classification.reading import HEADERS
from deeplo.tasks.labels import class_key
from deeplo.tasks.prediction_rows import OUTPUT_EXTENSIONS, JsonObjects, header_edits

MOST_PROBABILITY_COLUMNS = 200
_ROWS_TO_FIND_LABELS = 50_000

OwnLabels = Callable[[Sequence[str]], Mapping[int, Label]]
"""Given a model's classes, this returns the user's labels of that kind in the file, by line."""


def write_sheet(task: Task, predict: Predict, layout: Layout, own_labels: OwnLabels, output: Path | None) -> Annotated:
    """Predict each of the layout's rows, one at a time, and write the answers beside them."""
    extension = output_extension(output, OUTPUT_EXTENSIONS, default=".txt")
    to_write, to_label = tee((row, task.example("", row.cell(layout.input))) for row in layout.rows())
    pairs = zip(to_write, task.labelled_by(predict, (example for _, example in to_label)), strict=True)
    start = []
    for pair in pairs:  # the first prediction of the model names the columns
        start.append(pair)
        if pair[0][1].input:
            break
    classes = start[-1][1].classes if start else ()
    own = {} if extension == ".txt" else own_labels(classes)
    shown = sorted(classes) if len(classes) <= MOST_PROBABILITY_COLUMNS else []
    counts = {"examples": 0}

    def answers(as_value: Callable[[Label], Any]) -> Iterator[tuple[Row, bool, dict[str, Any], dict[str, float]]]:
        for (row, example), prediction in chain(start, pairs):
            counts["examples"] += bool(example.input)
            fields = {"prediction": as_value(prediction.label), "confidence": rounded(prediction.confidence)}
            if own and example.input:
                fields["final_label"] = as_value(own.get(row.line, prediction.label))
                fields["label_source"] = "user" if row.line in own else "model"
            yield row, bool(example.input), fields, _probabilities(task, prediction, shown if example.input else ())

    def as_cell(label: Label) -> str:
        return task.label_type.show(label)[0]

    if extension == ".txt":
        with text_output(output) as stream:
            for _, has_text, fields, _ in answers(as_cell):
                stream.write(one_line(fields["prediction"]) * has_text + "\n")
    elif extension == ".jsonl":
        objects = JsonObjects(layout.table)
        with text_output(output) as stream:
            for row, _, fields, chances in answers(task.label_type.to_json):
                fields = {"input": row.cell(layout.input)} | fields | ({"probabilities": chances} if chances else {})
                stream.write(objects.line_with(row.line, fields))
    else:
        added = ["prediction", "confidence", *["final_label", "label_source"] * bool(own)]
        added += [f"probability_{name}" for name in shown]
        document, first = table_document(layout.table), layout.header.line if layout.header else 0
        names = [] if layout.header is None else layout.header.cells
        width = max(document.width(first), len(names), 1)
        edits = (
            Edit(
                row.line, dict(enumerate([*fields.values(), *chances.values()] if has else [None] * len(added), width))
            )
            for row, has, fields, chances in answers(as_cell)
        )
        titles = header_edits(document, names, width, added, {layout.input: "input"})
        document.write(output, heapq.merge(titles, edits, key=lambda edit: edit.line), first, [layout.input])
    return Annotated(counts, layout.notices)


def _probabilities(task: Task, prediction: Prediction, names: Sequence[str]) -> dict[str, float]:
    return dict(zip(names, map(rounded, task.label_type.chances(prediction, names)), strict=True))


def own_classes(layout: Layout, options: ReadOptions, classes: Sequence[str]) -> dict[int, str]:
    """Return the user's class of each row that has one, by line, in the model's spelling.

    Their column is the one that is named, or else the only one whose cells are mostly the model's classes. Classes
    that are numbers could be anything, so they also need a familiar header.
    """
    spelling = {class_key(name): name for name in classes}
    headers = [plain(cell) for cell in layout.header.cells] if layout.header else []
    candidates = [n for n in range(layout.width) if n != layout.input and not is_answer(Row(0, headers).cell(n))]
    given = options.label_column
    found = [
        n for n in candidates if given is not None and (given == n + 1 or [plain(str(given))] == headers[n : n + 1])
    ]
    if not (found and isinstance(given, str)):
        rows = list(islice(layout.rows(), _ROWS_TO_FIND_LABELS))
        cells = {n: Counter(filter(None, (row.cell(n).strip() for row in rows))) for n in found or candidates}
        fits = [n for n, own in cells.items() if 2 * sum(own[c] for c in own if class_key(c) in spelling) > own.total()]
        familiar = [n for n in fits if Row(0, headers).cell(n) in HEADERS.labels]
        found = familiar or ([] if not found and all(map(is_number, classes)) else fits)
    if len(found) != 1:
        return {}
    labels = ((row.line, row.cell(found[0]).strip()) for row in layout.rows())
    exact = {*classes}
    return {
        line: label if label in exact else spelling.get(class_key(label), label)
        for line, label in labels
        if label and not has_no_value(label)
    }
