"""The examples that a run has scored on one split, and the file that keeps them."""

import gzip
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from deeplo.core.examples import Example, Label, Prediction
from deeplo.core.labels.base import LabelType
from deeplo.core.labels.layers import layered
from deeplo.core.records import Record, Records
from deeplo.core.sampling import split_groups
from deeplo.core.system.files import read_json, write_json
from deeplo.core.task import Task
from deeplo.formats.output import json_line

UNSEEN_LABELS = "Labels that are scored but that a draw of training examples lacks, and so count as errors: "
_INDEX = "predictions.json"
_PROBABILITIES = "probabilities.npy"


@dataclass
class Scored:
    """Examples with their predictions and records, and the fold in which each was scored."""

    label_type: LabelType
    gold: list[Example] = field(default_factory=list)
    predicted: list[dict[str, Any]] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    folds: list[int | None] = field(default_factory=list)

    def add(
        self, gold: Sequence[Example], predicted: Sequence[Prediction], records: Sequence[Record], fold: int | None
    ) -> None:
        self.gold += gold
        self.predicted += (
            {"prediction": self.label_type.to_json(each.label)} | _confidences(each) for each in predicted
        )
        self.records += records
        self.folds += [fold] * len(gold)

    def fold_scores(self, task: Task, folds: int) -> list[Mapping[str, float | None]]:
        pairs = list(zip(self.records, self.folds, strict=True))
        return [task.score(Records([record for record, fold in pairs if fold == n])) for n in range(1, folds + 1)]

    def write(self, path: Path) -> None:
        rows = zip(self.gold, split_groups(self.gold), self.folds, self.predicted, self.records, strict=True)
        lines = (
            {"id": example.id, "group": group, "fold": fold, "input": example.input}
            | {"gold": self.label_type.to_json(example.label)}
            | prediction
            | {"record": record}
            for example, group, fold, prediction, record in rows
        )
        path.write_bytes(gzip.compress("".join(map(json_line, lines)).encode(), compresslevel=3, mtime=0))


def _confidences(prediction: Prediction) -> dict[str, Any]:
    stored: dict[str, Any] = {"confidence": float(f"{prediction.confidence:.6g}")}
    if (confidences := prediction.token_confidences) is not None:
        stored["token_confidences"] = [round(confidence, 3) for confidence in confidences]
    if prediction.layers:
        stored["layers"] = {name: _confidences(layer) for name, layer in prediction.layers.items()}
    return stored


def write_probabilities(folder: Path, predictions: Sequence[Prediction]) -> None:
    """Keep what ensembles and calibration need: all tables in one flat array, and each one's classes and shape."""
    inventories: dict[tuple[str, ...], int] = {}
    tables: list[Any] = [np.empty(0)]
    shapes: list[list[int] | None] = []
    for each in (layer for prediction in predictions for layer in prediction.layers.values() or [prediction]):
        if each.probabilities is None:
            shapes.append(None)
        else:
            shapes.append([inventories.setdefault(each.classes, len(inventories)), *each.probabilities.shape])
            tables.append(each.probabilities.ravel())
    write_json(folder / _INDEX, {"classes": list(inventories), "shapes": shapes})
    np.save(folder / _PROBABILITIES, np.concatenate(tables, dtype=np.float32), allow_pickle=False)


def stored_predictions(folder: Path, examples: Sequence[Mapping[str, Any]], label_type: LabelType) -> list[Prediction]:
    """Restore the predictions of a run that called `write_probabilities`, given its scored `examples`."""
    index, flat, end = read_json(folder / _INDEX), np.load(folder / _PROBABILITIES), 0
    inventories, shapes = list(map(tuple, index["classes"])), iter(index["shapes"])

    def restored(label: Label, stored: Mapping[str, Any]) -> Prediction:
        nonlocal end
        if "layers" in stored:
            return layered({name: restored(label[name], layer) for name, layer in stored["layers"].items()})
        if (shape := next(shapes)) is None:
            return Prediction(label, stored["confidence"])
        start, end = end, end + math.prod(shape[1:])
        return Prediction(label, stored["confidence"], inventories[shape[0]], flat[start:end].reshape(shape[1:]))

    return [restored(label_type.from_json(each["prediction"]), each) for each in examples]
