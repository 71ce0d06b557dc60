"""Per-example records: the numbers that every metric is a reduction of."""

import copy
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Record = Mapping[str, float]
"""Named numbers about one example, such as `{"tokens": 9, "correct": 7}`. An absent name is zero."""

Weights = NDArray[np.floating] | None
"""How often each example counts, shape [examples]; a bootstrap sample is one such vector. None is once each."""

Scores = dict[str, float | None]


class Records:
    """Records as a sparse matrix [examples, names], stored by column. With many labels, nearly all cells are zero."""

    def __init__(self, rows: Sequence[Record]) -> None:
        self.names = sorted({name for row in rows for name in row})
        self._columns = {name: column for column, name in enumerate(self.names)}
        self._length = len(rows)
        columns = np.array([self._columns[name] for row in rows for name in row], np.intp)
        order = np.argsort(columns, kind="stable")
        self._rows = np.repeat(np.arange(len(rows)), np.array(list(map(len, rows)), np.intp))[order]
        self._values = np.array([value for row in rows for value in row.values()], float)[order]
        self._starts = np.searchsorted(columns[order], np.arange(len(self.names) + 1))

    def __len__(self) -> int:
        return self._length

    def _cells(self, name: str) -> slice:
        column = self._columns.get(name)
        return slice(0) if column is None else slice(self._starts[column], self._starts[column + 1])

    def column(self, name: str) -> NDArray[np.float64]:
        column, cells = np.zeros(len(self)), self._cells(name)
        column[self._rows[cells]] = self._values[cells]
        return column

    def total(self, name: str, weights: Weights = None) -> float:
        cells = self._cells(name)
        return float(self._values[cells].sum() if weights is None else weights[self._rows[cells]] @ self._values[cells])

    def totals(self, weights: NDArray[np.floating]) -> defaultdict[str, float]:
        """Return the `total` of every name at once."""
        sums = np.add.reduceat(weights[self._rows] * self._values, self._starts[:-1]).tolist()
        return defaultdict(float, {name: sums[column] for name, column in self._columns.items()})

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
