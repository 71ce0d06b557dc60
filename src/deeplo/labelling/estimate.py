"""Estimating shares from a half-labelled file: finding its random sample, checking it, and fitting the folds."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np

from deeplo.core.errors import InputError, Notice
from deeplo.core.examples import Example, Prediction
from deeplo.core.model import Model
from deeplo.core.task import Task
from deeplo.formats.batches.batch import key_of
from deeplo.labelling.randomness import (
    difference_in_columns,
    difference_in_places,
    difference_in_predictions,
    difference_in_texts,
    with_copies,
)
from deeplo.labelling.shares import Shares, cross_predictions, evidence_of, shares
from deeplo.store.draws import Draws

FEWEST_LABELS = 20
TFIDF_SETTINGS = {"topics": 30}
_MOST_GROWTH = 1.01  # so that a few added rows do not void a sample

Sample = Literal["check", "random", "drawn"]
"""What to make of labels that `suggest` did not ask for: use them if they look random, always, or never."""


class NoRandomSampleError(InputError):
    """There are too few labels that were drawn at random."""


@dataclass(frozen=True)
class Record:
    """The keys of the texts that were `drawn` at random for labelling, and of those that were `chosen` on purpose.

    `times` says when a text left the pool, and `latest` is the time of a labelled text that it does not have.
    The `outgrown` texts were drawn before the corpus got more rows, which they cannot stand for. They count as chosen.
    """

    drawn: Collection[str] = frozenset()
    chosen: Collection[str] = frozenset()
    times: Mapping[str, float] = field(default_factory=dict)
    latest: float = 0.0
    outgrown: Collection[str] = frozenset()

    @classmethod
    def of(cls, draws: Draws, task: Task, rows: Sequence[Example]) -> Self:
        outgrown = draws.drawn_from_fewer(task.name, len({row.input for row in rows}) / _MOST_GROWTH)
        drawn, chosen = draws.drawn_at_random(task.name) - outgrown, draws.chosen(task.name) | outgrown
        return cls(drawn, chosen, *draws.times(task.name), outgrown)


def estimate(
    task: Task,
    rows: Sequence[Example],
    fit: Callable[[list[Example]], Model],
    record: Record,
    groups: Sequence[str] | None = None,
    in_time: bool = False,
    sample: Sample = "check",
    seed: int = 1,
    columns: Mapping[str, Sequence[str]] | None = None,
) -> tuple[Shares, list[Notice]]:
    """Estimate each label's share of `rows`, which are in the order of their file. Every label helps to train.

    `columns` holds the rows' other cells, for the check of the labels that nobody drew.
    """
    keys = {number: key_of(row.input) for number, row in enumerate(rows) if row.labels}
    drawn = {number for number, key in keys.items() if key in record.drawn}
    others = {number for number, key in keys.items() if key not in record.chosen} - drawn
    own = np.isin(np.arange(len(rows)), list(others))
    rest = ~own  # with the chosen rows, without which it would be easier than any random sample
    if len(keys) == len(rows):
        answers, unsampled = [Prediction(row.label, 1.0) for row in rows], [False] * len(rows)
        notice = Notice("Every row has a label, so these shares are exact counts.")
        return shares(task, rows, answers, unsampled, groups, in_time), [notice]
    # The check can miss a mild preference, so it is not relied on where drawn labels are at least as many.
    is_spare = sample == "check" and len(drawn) >= max(len(others), FEWEST_LABELS)
    is_checked, difference = sample == "check" and bool(others) and not is_spare, None
    if is_checked:
        difference = difference_in_places(rows, own, rest) or difference_in_texts(rows, own, rest, groups)
        difference = difference or difference_in_columns(columns or {}, own, rest)
    used = drawn if difference or is_spare or sample == "drawn" else drawn | others
    outgrown = sum(key in record.outgrown for key in keys.values())
    grown = [f"{outgrown:,} labels were drawn before the corpus grew, so they are no sample of it."] * bool(outgrown)
    _require_enough(len(used), difference, *grown)
    predictions = cross_predictions(rows, [number in used for number in range(len(rows))], fit, seed)
    if is_checked and not difference:
        names, evidence = evidence_of(task, rows, predictions, own.tolist())
        if difference := difference_in_predictions(names, evidence.predictions, own, rest):
            _require_enough(len(used := drawn), difference)
    notices = list(map(Notice, grown))
    if difference:
        notices.append(Notice(f"{_differ(difference)} Only the {len(used):,} that suggest drew make up the sample."))
    elif is_spare and others:
        message = f"The sample is the {len(drawn):,} rows that deeplo drew. If your other {len(others):,} labelled rows"
        notices.append(Notice(f"{message} were drawn at random too, sample=random adds them."))
    filled, sampled = with_copies(rows, used, drawn)
    times = [record.times.get(key_of(row.input), record.latest) if row.labels else 0.0 for row in filled]
    return shares(task, filled, predictions, sampled.tolist(), groups, in_time, times), notices


def _differ(difference: str) -> str:
    return f"The rows that you labelled do not look like a random sample: {difference}."


def _require_enough(count: int, difference: str | None, *reasons: str) -> None:
    if count < FEWEST_LABELS:
        few = f"Shares need at least {FEWEST_LABELS} rows that were labelled at random, and there are {count}."
        unless = "Shares from them could be wrong. Only if chance alone picked them, as from a shuffled file, set"
        message = f"{_differ(difference)} {unless} sample=random." if difference else few
        raise NoRandomSampleError(" ".join([*reasons, message]))
