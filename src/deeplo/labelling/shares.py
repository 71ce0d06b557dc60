"""Each label's share of a corpus and of its groups, over examples in memory."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from deeplo.core.examples import Example, Prediction
from deeplo.core.labels.sets import LabelSet
from deeplo.core.learner import seeded
from deeplo.core.model import Model
from deeplo.core.task import Task
from deeplo.stats.shares import Evidence

FOLDS = 10
_MOST_GROUPS_IN_PAIRS = 6


class Share(NamedTuple):
    """A label's share with its 95% interval. `group` is None for the whole corpus."""

    label: str
    group: str | None
    value: float
    low: float
    high: float


class Difference(NamedTuple):
    """A label's share in `group` minus its share in `other`, with its 95% interval."""

    label: str
    group: str
    other: str
    value: float
    low: float
    high: float


class Size(NamedTuple):
    rows: int
    sampled: int


@dataclass(frozen=True)
class Shares:
    """`sizes` has the whole corpus under None. `more_labels` further random labels would halve its intervals."""

    shares: Sequence[Share]
    differences: Sequence[Difference]
    sizes: dict[str | None, Size]
    more_labels: int


def cross_predictions(
    rows: Sequence[Example], sampled: Sequence[bool], fit: Callable[[list[Example]], Model], seed: int
) -> list[Prediction]:
    """Predict every row with a model that did not learn its label (Zrnic and Candès 2024). `fit` trains on examples.

    Labelled and unlabelled rows are dealt into the same folds, one by one. Keeping copies of a text together would
    make the sample harder to predict than the rest, and so bias the shares.
    """
    order = seeded(seed, "cross-fitting").sample(range(len(rows)), len(rows))
    order.sort(key=lambda row: (not sampled[row], not rows[row].labels))
    predictions: dict[int, Prediction] = {}
    for fold in range(min(FOLDS, len(rows))):
        own = order[fold::FOLDS]
        held = set(own)
        model = fit([example for row, example in enumerate(rows) if example.labels and row not in held])
        predictions |= zip(own, model.predict([rows[row].unlabelled() for row in own]), strict=True)
    return [predictions[row] for row in range(len(rows))]


def evidence_of(
    task: Task, rows: Sequence[Example], predictions: Sequence[Prediction], sampled: Sequence[bool]
) -> tuple[list[str], Evidence]:
    """Return the names of the labels, and the rows as arrays with a column for each name."""
    names = sorted(task.label_counts(row for row in rows if row.labels))
    columns, labels = {name: column for column, name in enumerate(names)}, np.zeros((len(rows), len(names)))
    for number, row in enumerate(rows):
        if row.labels:
            labels[number, [columns[name] for name in task.label_type.names(row.label)]] = 1
    chances = np.array([task.label_type.chances(each, names) for each in predictions])
    is_sampled = np.array(sampled, bool)
    return names, Evidence(labels, chances, is_sampled, np.array([bool(row.labels) for row in rows]) & ~is_sampled)


def shares(
    task: Task,
    rows: Sequence[Example],
    predictions: Sequence[Prediction],
    sampled: Sequence[bool],
    groups: Sequence[str] | None = None,
    in_time: bool = False,
    times: Sequence[float] | None = None,
) -> Shares:
    """Estimate each label's share of all `rows`, labelled or not, and of each group.

    `sampled` marks the labelled rows that were drawn at random. Their `predictions` must come from models that did
    not learn their labels, as those of `cross_predictions` do. `in_time` says that the groups' names sort as dates.
    `times` orders the labelled rows by when they were drawn or picked. Without it, the picked ones came first.
    """
    names, whole = evidence_of(task, rows, predictions, sampled)
    whole = replace(whole, times=None if times is None else np.array(times))
    weights = whole.weights(is_shared=not isinstance(task.label_type, LabelSet))
    members: defaultdict[str, list[int]] = defaultdict(list)
    for row, group in enumerate(groups or ()):
        members[group].append(row)
    order = sorted(members, key=lambda name: (not name.isdecimal(), name.isdecimal() and int(name), name))
    parts: dict[str | None, Evidence] = {None: whole}
    parts |= {group: whole.of_rows(np.array(members[group])) for group in order}
    found = {group: dict(zip(names, part.shares(weights), strict=True)) for group, part in parts.items()}
    if in_time:
        pairs = [(later, earlier) for earlier, later in pairwise(name for name in order if name[:1].isdecimal())]
    elif len(order) <= _MOST_GROUPS_IN_PAIRS:
        pairs = list(combinations(order, 2))
    else:
        largest = max(order, key=lambda group: len(members[group]))
        pairs = [(group, largest) for group in order if group != largest]
    return Shares(
        [Share(name, group, *found[group][name]) for group in parts for name in names],
        [
            Difference(name, *pair, *found[pair[0]][name].minus(found[pair[1]][name]))
            for name in names
            for pair in pairs
        ],
        {group: Size(len(part.labels), int(part.sampled.sum())) for group, part in parts.items()},
        whole.labels_to_halve(),
    )
