"""A label that is a set of names, for texts that can have several labels or none."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from deeplo.core.errors import InputError, quoted
from deeplo.core.examples import Label, Prediction
from deeplo.core.labels.base import LabelType, UncertaintyMeasure
from deeplo.core.labels.scaling import Array
from deeplo.core.records import Record, Records, Scores, Weights, precision_recall_f1, ratio

NO_LABELS = "none"
"""What a cell holds for the empty set, since an empty cell means "not labelled yet"."""
SPELLINGS_OF_NO_LABELS = frozenset({NO_LABELS, "(none)", "no label", "no labels", "-", "–", "—"})
SEPARATORS = ";|\n,"

_TINY = 1e-12


class LabelSet(LabelType):
    """Any number of names from a fixed inventory, as a sorted tuple.

    A prediction's `probabilities` give each of its `classes` a chance of its own, so they need not add up to 1.
    """

    name = "set"

    def from_json(self, value: Any) -> Label:
        return tuple(sorted(set(value)))

    def show(self, label: Label) -> tuple[str, ...]:
        return (set_cell(label),)

    def parse(self, cells: Sequence[str]) -> Label:
        if not cells[0].lstrip().startswith("["):
            return self.from_json(names_in(cells[0], SEPARATORS))
        try:
            return self.from_json(map(str, json.loads(cells[0])))
        except (ValueError, RecursionError):
            raise InputError(f'{quoted(cells[0])} is not a list. Write ["one", "other"], or one; other.') from None

    def names(self, label: Label) -> Iterable[str]:
        return label

    def renamed(self, label: Label, old: str, new: str) -> Label:
        return self.from_json(new if name == old else name for name in label)

    def record(self, label: Label, gold: Label) -> Record:
        totals = Counter(gold=len(gold), predicted=len(label), matched=len(set(label) & set(gold)))
        return Counter(super().record(label, gold)) + totals

    def score(self, records: Records, weights: Weights = None) -> Scores:
        """`f1` pools the decisions about all labels, and `macro_f1` is the mean of each label's own F1."""
        weights = np.ones(len(records)) if weights is None else weights
        totals = records.totals(weights)
        micro = precision_recall_f1(totals["matched"], totals["predicted"], totals["gold"])
        names = sorted({*records.suffixes("gold:"), *records.suffixes("predicted:")})
        sizes = {name: totals[f"gold:{name}"] + totals[f"predicted:{name}"] for name in names}
        by_label = [2 * totals[f"matched:{name}"] / size for name, size in sizes.items() if size]
        exact = ratio(totals["right"], totals["parts"])
        return {"f1": micro["f1"], "macro_f1": ratio(sum(by_label), len(by_label))} | micro | {"exact_match": exact}

    def shuffled(self, labels: Sequence[Label], rng: random.Random) -> list[Label]:
        return rng.sample(labels, len(labels))

    def combine(self, predictions: Sequence[Prediction]) -> Prediction:
        """Average p(k). Each model has its own threshold, so they vote on the names; p(k) ≥ 1/2 settles a tie."""
        classes = tuple(sorted({name for each in predictions for name in (*each.classes, *each.label)}))
        mean = np.mean([self.chances(each, classes) for each in predictions], axis=0)
        votes = np.mean([[name in each.label for name in classes] for each in predictions], axis=0)
        return set_prediction(classes, mean, (votes > 0.5) | ((votes == 0.5) & (mean >= 0.5)))

    def chances(self, prediction: Prediction, names: Sequence[str]) -> Array:
        if prediction.probabilities is None:
            return np.array([name in prediction.label for name in names], float)
        return super().chances(prediction, names)

    def distributions(self, prediction: Prediction) -> None:
        return None

    def uncertainty(self, prediction: Prediction, measure: UncertaintyMeasure = "least_confidence") -> Array:
        """The names are taken as independent, so the second likeliest set differs from the first by one name."""
        if prediction.probabilities is None or not prediction.classes or measure in ("least_confidence", "viterbi"):
            return super().uncertainty(prediction, measure)
        likelier = np.maximum(prediction.probabilities, 1 - prediction.probabilities).clip(max=1 - _TINY)
        if measure == "entropy":
            return np.array([-(likelier @ np.log(likelier) + (1 - likelier) @ np.log(1 - likelier))])
        return np.array([1 - likelier.prod() * (2 - 1 / likelier.min())])

    def suspicion(self, prediction: Prediction, label: Label) -> Array:
        """Return the chance that the least plausible name is wrongly present, or wrongly absent."""
        names = sorted({*prediction.classes, *prediction.label, *label})
        errors = np.abs(self.chances(prediction, names) - [name in label for name in names])
        return np.array([errors.max(initial=0)])


def set_prediction(classes: tuple[str, ...], chances: Array, is_present: Any) -> Prediction:
    """Make the prediction of a set from sorted `classes`. Its confidence treats the names as independent."""
    label = tuple(classes[column] for column in np.flatnonzero(is_present))
    return Prediction(label, float(np.where(is_present, chances, 1 - chances).prod()), classes, chances)


def names_in(cell: str, separators: str) -> list[str]:
    """Split a cell at any of the characters in `separators`."""
    if cell.strip().casefold() in SPELLINGS_OF_NO_LABELS:
        return []
    return [name.strip() for name in re.split(f"[{re.escape(separators)}]", cell) if name.strip()]


def set_cell(names: Sequence[str], separator: str = "; ") -> str:
    """Write names in one cell. They become a JSON list if they could not be told apart again."""
    if all(names_in(name, SEPARATORS) == [name] and not name.startswith("[") for name in names):
        return separator.join(names) or NO_LABELS
    return json.dumps(list(names), ensure_ascii=False)
