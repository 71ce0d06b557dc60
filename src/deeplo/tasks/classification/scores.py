"""Classification metrics, computed from weighted per-example records so that they can be bootstrapped."""

import re
from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from deeplo.core.examples import Prediction
from deeplo.core.records import Record, Records, Scores, Weights, ratio, scores_by_label

MOST_CLASSES_RANKED = 20
"""With more classes, a record keeps only the positive class's probability, so that it stays small."""
_NEGATIVE = re.compile(r"(?:0|-1|neg|negative|no|none|false|other|ham|bad|(?:not|non|no)[\W_].*)", re.IGNORECASE)


def class_record(gold: str, prediction: Prediction, positive: str | None) -> Record:
    record = {f"gold:{gold}": 1.0, f"predicted:{prediction.label}": 1.0}
    if prediction.label == gold:
        record |= {"right": 1.0, f"matched:{gold}": 1.0}
    keeps_all = len(prediction.classes) <= MOST_CLASSES_RANKED
    if prediction.probabilities is not None and (keeps_all or positive is not None):
        pairs = zip(prediction.classes, prediction.probabilities.tolist(), strict=True)
        record |= {f"probability:{label}": value for label, value in pairs if keeps_all or label == positive}
        record["ranked"] = 1.0
    return record


def default_positive(labels: Collection[str]) -> str | None:
    """Pick the positive of two classes: the one not named like a negative (0, no, not_…), or else the later one."""
    if len(labels) != 2:
        return None
    return max(labels, key=lambda label: (not _NEGATIVE.fullmatch(label), label.casefold(), label))


def accuracy(records: Records, weights: NDArray[np.floating]) -> float | None:
    return ratio(records.total("right", weights), float(weights.sum()))


def macro_f1(records: Records, weights: NDArray[np.floating]) -> float | None:
    """Return the mean F1 of the classes that occur, as gold or predicted, with a weight above 0."""
    totals = records.totals(weights)
    return _mean(
        ratio(2 * totals[f"matched:{label}"], totals[f"gold:{label}"] + totals[f"predicted:{label}"])
        for label in sorted({*records.suffixes("gold:"), *records.suffixes("predicted:")})
    )


def class_scores(records: Records, weights: Weights, positive: str | None) -> Scores:
    """Return all scores. AUC and average precision are the positive class's, or else one-against-rest means."""
    weights = np.ones(len(records)) if weights is None else weights
    by_label = scores_by_label(records, weights)
    if positive is None:
        positive = default_positive({*by_label, *records.suffixes("probability:")})
    scores = {"macro_f1": macro_f1(records, weights), "accuracy": accuracy(records, weights)}
    if positive is not None:
        scores["positive_f1"] = by_label[positive]["f1"] if positive in by_label else None
    ranked = records.suffixes("gold:") if positive is None else [positive]
    areas = [
        _areas(records.column(f"gold:{label}"), records.column(f"probability:{label}"), weights)
        for label in (ranked if records.column("ranked").all() else ())
    ]
    return scores | {"auc": _mean(auc for auc, _ in areas), "average_precision": _mean(ap for _, ap in areas)}


def _areas(
    is_positive: NDArray[np.floating], probability: NDArray[np.floating], weights: NDArray[np.floating]
) -> tuple[float | None, float | None]:
    """Return the ROC AUC, in which a tie counts half, and AP = Σ_t (R_t − R_{t−1}) P_t over thresholds t."""
    _, threshold = np.unique(-probability, return_inverse=True)
    positives = np.bincount(threshold, weights * is_positive)  # [thresholds], from the highest
    negatives = np.bincount(threshold, weights * (1 - is_positive))
    found, flagged = positives.cumsum(), (positives + negatives).cumsum()
    precision = np.divide(found, flagged, out=np.zeros(len(found)), where=flagged > 0)
    return (
        ratio(float(negatives @ (found - positives / 2)), float(positives.sum() * negatives.sum())),
        ratio(float(positives @ precision), float(positives.sum())),
    )


def _mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return ratio(sum(defined), len(defined))
