"""Estimating shares from a half-labelled file: finding its random sample, checking it, and fitting the folds."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from deeplo.core.errors import InputError, Notice
from deeplo.core.examples import Example, Prediction
from deeplo.core.model import Model
from deeplo.core.task import Task
from deeplo.formats.batches.batch import key_of
from deeplo.labelling.randomness import difference_in_predictions, difference_in_texts, is_one_stretch, with_copies
from deeplo.labelling.shares import Shares, cross_predictions, evidence_of, shares

FEWEST_LABELS = 20
TFIDF_SETTINGS = {"topics": 30}

Sample = Literal["check", "random", "drawn"]
"""What to make of labels that `suggest` did not ask for: use them if they look random, always, or never."""


class NoRandomSampleError(InputError):
    """There are too few labels that were drawn at random."""


@dataclass(frozen=True)
class Record:
    """The keys of the texts that were `drawn` at random for labelling, and of those that were `chosen` on purpose."""

    drawn: Collection[str] = frozenset()
    chosen: Collection[str] = frozenset()


def estimate(
    task: Task,
    rows: Sequence[Example],
    fit: Callable[[list[Example]], Model],
    record: Record,
    groups: Sequence[str] | None = None,
    in_time: bool = False,
    sample: Sample = "check",
    seed: int = 1,
) -> tuple[Shares, list[Notice]]:
    """Estimate each label's share of `rows`, which are in the order of their file. Every label helps to train."""
    keys = {number: key_of(row.input) for number, row in enumerate(rows) if row.labels}
    drawn = {number for number, key in keys.items() if key in record.drawn}
    others = {number for number, key in keys.items() if key not in record.chosen} - drawn
    own, rest = np.isin(np.arange(len(rows)), list(others)), np.array([not row.labels for row in rows])
    if not rest.any():
        answers, unsampled = [Prediction(row.label, 1.0) for row in rows], [False] * len(rows)
        notice = Notice("Every row has a label, so these shares are exact counts.")
        return shares(task, rows, answers, unsampled, groups, in_time), [notice]
    is_checked = sample == "check" and bool(others)
    difference = difference_in_texts(rows, own, rest, groups) if is_checked else None
    used = drawn if difference or sample == "drawn" else drawn | others
    _require_enough(len(used), difference)
    predictions = cross_predictions(rows, [number in used for number in range(len(rows))], fit, seed)
    if is_checked and not difference:
        names, evidence = evidence_of(task, rows, predictions, own.tolist())
        if difference := difference_in_predictions(names, evidence.predictions, own, rest):
            _require_enough(len(used := drawn), difference)
    notices = []
    if difference:
        notices.append(Notice(f"{_differ(difference)} Only the {len(used):,} that suggest drew make up the sample."))
    elif is_checked and is_one_stretch(own, rest):
        message = "The labelled rows stand together in the file, though their texts look like the rest. The intervals"
        notices.append(Notice(f"{message} hold only if the file's order has nothing to do with the labels."))
    filled, sampled = with_copies(rows, used, drawn)
    return shares(task, filled, predictions, sampled.tolist(), groups, in_time), notices


def _differ(difference: str) -> str:
    return f"The rows that you labelled are no random sample: {difference}."


def _require_enough(count: int, difference: str | None) -> None:
    if count < FEWEST_LABELS:
        few = f"Shares need at least {FEWEST_LABELS} rows that were labelled at random, and there are {count}."
        raise NoRandomSampleError(f"{_differ(difference)} Shares from them would be wrong." if difference else few)
