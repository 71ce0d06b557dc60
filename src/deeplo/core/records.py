"""Per-example records: the numbers that every metric is a reduction of."""

import copy
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Record = Mapping[str, float]
"""Named numbers about one example, such as `{"tokens": 9, "correct": 7}`. An absent name is zero."""

Weights = NDArray[np.floating] | None
"""How often each example counts, shape [examples]; a bootstrap sample is one such vector. None is once each."""

Scores = dict[str, float | None]


class Records:
    """Records as a matrix [examples, names], so that scoring them under new weights is one product."""

    def __init__(self, rows: Sequence[Record]) -> None:
        self.names = sorted({name for row in rows for name in row})
        self._columns = {name: column for column, name in enumerate(self.names)}
        self.values = np.zeros((len(rows), len(self.names)))
        for index, row in enumerate(rows):
            for name, value in row.items():
                self.values[index, self._columns[name]] = value

    def __len__(self) -> int:
        return len(self.values)

    def column(self, name: str) -> NDArray[np.float64]:
        return self.values[:, self._columns[name]] if name in self._columns else np.zeros(len(self))

    def total(self, name: str, weights: Weights = None) -> float:
        column = self.column(name)
        return float(column.sum() if weights is None else weights @ column)

    def within(self, prefix: str) -> "Records":
        """Return a view of the columns whose names start with `prefix`, under the rest of their names."""
        view = copy.copy(self)
        view.names = self.suffixes(prefix)
        view._columns = {name: self._columns[prefix + name] for name in view.names}
        return view

    def suffixes(self, prefix: str) -> list[str]:
        """Return the rest of each name that starts with `prefix`. For `gold:`, these are the labels."""
        return [name.removeprefix(prefix) for name in self.names if name.startswith(prefix)]


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def precision_recall_f1(matched: float, predicted: float, gold: float) -> Scores:
    return {
        "precision": ratio(matched, predicted),
        "recall": ratio(matched, gold),
        "f1": ratio(2 * matched, predicted + gold),
    }


def accuracies(records: Records, unit: str, weights: Weights) -> Scores:
    """Overall, and by whether training had the word, from records named `UNIT`, `right`, `seen` and `seen_right`."""
    total, right, seen, seen_right = (records.total(name, weights) for name in (unit, "right", "seen", "seen_right"))
    return {
        "accuracy": ratio(right, total),
        "seen_accuracy": ratio(seen_right, seen),
        "unseen_accuracy": ratio(right - seen_right, total - seen),
    }


def scores_by_label(records: Records, weights: Weights = None) -> dict[str, Scores]:
    """Precision, recall, F1 and support, from records named `gold:LABEL`, `predicted:LABEL` and `matched:LABEL`."""
    scores = {}
    for label in sorted({*records.suffixes("gold:"), *records.suffixes("predicted:")}):
        matched, predicted, gold = (records.total(f"{of}:{label}", weights) for of in ("matched", "predicted", "gold"))
        scores[label] = precision_recall_f1(matched, predicted, gold) | {"support": round(gold)}
    return scores
