"""Classes as doccano, fastText, Label Studio and Prodigy export them, seen as an ordinary table."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from deeplo.core.read_options import ReadOptions
from deeplo.formats.annotation_tools.label_studio import is_task, submitted_results
from deeplo.formats.tables.json_lines import Nested, as_text, json_rows, python_value
from deeplo.formats.tables.row import Row, row_of
from deeplo.formats.tables.spreadsheet import is_spreadsheet
from deeplo.formats.tables.table import Table
from deeplo.formats.text_file import TextFile

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")
_LIST_IN_A_CELL = re.compile(r"""\[\s*(?:["'].*["']\s*)?\]|\{"choices":.*\}""", re.DOTALL)
_PRODIGY_ANSWERS = ("accept", "reject", "ignore")


def labels_in(cell: str) -> list[str]:
    """List a cell's labels. It may hold one, a list in JSON or Python, or an object of choices or scores."""
    value: Any = cell
    if isinstance(cell, Nested):
        value = json.loads(cell)
    elif _LIST_IN_A_CELL.fullmatch(cell.strip()):
        try:
            value = python_value(cell.strip())
        except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            value = cell
    if isinstance(value, dict) and "choices" in value:
        value = value["choices"]
    elif isinstance(value, dict) and set(map(str, value.values())) <= {"0", "1", "0.0", "1.0", "True", "False"}:
        value = [label for label, score in value.items() if str(score) in ("1", "1.0", "True")]
    labels = map(as_text, value if isinstance(value, list) else [value])
    return list(dict.fromkeys(label for label in labels if label.strip()))


def fasttext_table(path: Path, options: ReadOptions) -> Table | None:
    """Open a file in fastText's format, where labels start with `__label__`. Return None for any other file."""
    if options.format not in (None, "fasttext") or is_spreadsheet(path):
        return None
    file = TextFile(path, options.encoding)
    first = next((line for _, line in file.lines() if line.strip()), "")
    if options.format is None and (first.lstrip().startswith(("{", "[")) or not _FASTTEXT_LABEL.search(first)):
        return None

    def rows() -> Iterator[Row]:
        yield Row(0, ["text", "label"])
        for number, line in file.lines():
            labels = _FASTTEXT_LABEL.findall(line)
            label = Nested(json.dumps(labels, ensure_ascii=False)) if len(labels) > 1 else "".join(labels)
            yield row_of(number, [_FASTTEXT_LABEL.sub("", line).strip(), label])

    return Table(path, rows, {"format": "fasttext", "encoding": file.encoding}, [])


def flattened_tasks(table: Table) -> tuple[Table, list[str]]:
    """Give Label Studio's tasks a column for each key of their data and each `<Choices>` tag, and list those tags."""
    if (objects := table.objects) is None or not is_task(next(objects(), (0, {}))[1]):
        return table, []
    tags = list(dict.fromkeys(tag for _, task in objects() for tag in _choices(task)))

    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        for line, task in objects():
            yield line, {**task["data"], **dict.fromkeys(tags), **_choices(task)} if is_task(task) else task

    return replace(table, rows=lambda: json_rows(records, table.path)), tags


def _choices(task: dict[str, Any]) -> dict[str, Any]:
    """Return the majority's answer for each `<Choices>` tag, or None where the annotators have no majority."""
    votes: dict[str, Counter[tuple[str, ...]]] = {}
    for region in chain.from_iterable(submitted_results(task)):
        if isinstance(value := region.get("value"), dict) and isinstance(value.get("choices"), list):
            answer = tuple(sorted(map(as_text, value["choices"])))
            votes.setdefault(str(region.get("from_name", "label")), Counter())[answer] += 1
    return {
        tag: next((list(answer) for answer, count in counts.items() if 2 * count > counts.total()), None)
        for tag, counts in votes.items()
    }


def accepted_labels(table: Table) -> Table:
    """Keep only the labels that Prodigy's annotator accepted: the chosen options, or else the suggested label."""
    rows = (row for row in table.rows() if row.cells)
    names = next(rows, Row(0, [])).cells
    if "answer" not in names or {"label", "accept"}.isdisjoint(names):
        return table
    answer = names.index("answer")
    answers = {row.cell(answer) for row in rows} - {""}
    if not answers or not answers <= {*_PRODIGY_ANSWERS}:
        return table
    header = list(dict.fromkeys([*names, "label"]))

    def settled(row: Row) -> Row:
        if not row.cells or row.cells == names:
            return Row(row.line, row.cells and header)
        cells = dict(zip(names, row.cells, strict=False))
        is_accepted = row.cell(answer) in ("accept", "")
        cells["label"] = (cells.get("accept") or cells.get("label", "")) if is_accepted else ""
        return Row(row.line, [cells.get(name, "") for name in header])

    return replace(table, rows=lambda: map(settled, table.rows()))
