"""Which of the page's editors suits a label type, and the form in which labels travel to it and back."""

import unicodedata
from collections.abc import Collection
from typing import Any

from deeplo.core.errors import InputError, quoted, require
from deeplo.core.examples import Example, Label, nfc, parts
from deeplo.core.labels.base import LabelType
from deeplo.core.labels.layers import Layers
from deeplo.core.spans import is_span_tag

_EDITORS = {"class": "choice", "set": "choice", "spans": "spans", "string": "word"}
_IN_LINE = ("tags", "strings", "glosses")
_NO_LABEL = "Give a label, or skip this example."
_WRONG_SHAPE = "This answer does not fit the example. Reload the page."


def describe(label_type: LabelType) -> dict[str, Any]:
    """A type without an editor of its own gets a table of its `columns`, as in a batch."""
    usual = "interlinear" if label_type.name in _IN_LINE else "table"
    layers = label_type.types if isinstance(label_type, Layers) else None
    if layers is None:
        columns = [{"name": name, "type": label_type.name, "prefix": ""} for name in label_type.columns]
    else:
        columns = [{"name": name, "type": own.name, "prefix": f"{name}/"} for name, own in layers.items()]
    found = {"editor": _EDITORS.get(label_type.name, usual), "type": label_type.name, "columns": columns}
    return found | {"has_inventory": label_type.is_closed and layers is None, "per_token": label_type.per_token}


def to_page(label_type: LabelType, label: Label) -> list[list[str]]:
    """A label travels as rows of cells. A set has a row for each of its names."""
    if label_type.name == "set":
        return [[name] for name in label_type.names(label)]
    return [list(row) for row in label_type.to_rows(label)]


def from_page(label_type: LabelType, rows: Any, example: Example, inventory: Collection[str]) -> Label:
    """Parse what an editor sent, or raise an `InputError` that tells the annotator what to correct."""
    is_set, texts = label_type.name == "set", parts(example.input) if label_type.per_token else ("",)
    require(rows or is_set, _NO_LABEL, key="rows")
    require(isinstance(rows, list) and (is_set or len(rows) == len(texts)), _WRONG_SHAPE, key="rows")
    for row in rows:
        is_row = isinstance(row, list) and len(row) == len(label_type.columns)
        require(is_row and all(isinstance(cell, str) for cell in row), _WRONG_SHAPE, key="rows")
    cells = [[_tidy(cell) for cell in row] for row in rows]
    if is_set:
        require(all(row[0] for row in cells), "Choose labels, or None of these, or skip this example.", key="rows")
        label = label_type.from_json(sorted({row[0] for row in cells}))
    else:
        is_glossed = label_type.name == "glosses"  # where a word may go without a gloss, as punctuation does
        require(any(row[-1] if is_glossed else any(row) for row in cells), _NO_LABEL, key="rows")
        for text, row in zip(texts, cells, strict=True):
            require(any(row) or is_glossed, f"{quoted(text)} has no label yet.", key="rows")
        require(label_type.name != "spans" or all(is_span_tag(row[0]) for row in cells), _WRONG_SHAPE, key="rows")
        label = label_type.from_rows(cells)
    if describe(label_type)["has_inventory"]:
        for name in label_type.names(label):
            require(name in inventory, f"{quoted(name)} is not one of the labels. Add it under Labels.", key="label")
    return label


def _tidy(cell: str) -> str:
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in cell):
        raise InputError("A label cannot have a tab, a line break or another control character in it.", key="rows")
    return nfc(cell).strip()
