"""The examples that a run has scored on one split, and the file that keeps them."""

import gzip
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from deeplo.core.examples import Example, Prediction
from deeplo.core.records import Record, Records
from deeplo.core.sampling import split_groups
from deeplo.core.task import Task
from deeplo.formats.output import json_line

UNSEEN_LABELS = "Labels that are scored but that a draw of training examples lacks, and so count as errors: "


@dataclass
class Scored:
    """Examples with their predictions and records, and the fold in which each was scored."""

    gold: list[Example] = field(default_factory=list)
    predicted: list[dict[str, Any]] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    folds: list[int | None] = field(default_factory=list)

    def add(
        self, gold: Sequence[Example], predicted: Sequence[Prediction], records: Sequence[Record], fold: int | None
    ) -> None:
        self.gold += gold
        self.predicted += map(_stored_prediction, predicted)
        self.records += records
        self.folds += [fold] * len(gold)

    def fold_scores(self, task: Task, folds: int) -> list[Mapping[str, float | None]]:
        pairs = list(zip(self.records, self.folds, strict=True))
        return [task.score(Records([record for record, fold in pairs if fold == n])) for n in range(1, folds + 1)]

    def write(self, path: Path) -> None:
        rows = zip(self.gold, split_groups(self.gold), self.folds, self.predicted, self.records, strict=True)
        lines = (
            {"id": example.id, "group": group, "fold": fold, "input": example.input, "gold": example.label}
            | prediction
            | {"record": record}
            for example, group, fold, prediction, record in rows
        )
        path.write_bytes(gzip.compress("".join(map(json_line, lines)).encode(), compresslevel=3, mtime=0))


def _stored_prediction(prediction: Prediction) -> dict[str, Any]:
    stored: dict[str, Any] = {"prediction": prediction.label, "confidence": float(f"{prediction.confidence:.6g}")}
    if (confidences := prediction.token_confidences) is not None:
        stored["token_confidences"] = [round(confidence, 3) for confidence in confidences]
    return stored
