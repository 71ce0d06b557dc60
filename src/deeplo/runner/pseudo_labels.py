"""Statistics of the pseudo-labels that a strategy accepts, with their precision where the pool has hidden labels."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import Any

from deeplo.core.events import Listing, Measure
from deeplo.core.examples import Example, Label
from deeplo.core.spans import OUTSIDE
from deeplo.core.task import Task

_CAPTION = (
    "Precision is against the pool's hidden labels, where it has any. Class shift is the share of accepted labels that "
    "would have to change to match the labelled examples. Stop, and Eval's figures, are on held-out labels."
)


def describe(
    accepted: Sequence[Example], pool: Sequence[Example], labelled: Sequence[Example], task: Task
) -> dict[str, float | None]:
    counts, expected = task.label_counts(accepted), task.label_counts(labelled)
    total, expected_total = counts.total(), expected.total()
    described: dict[str, float | None] = {"accepted": len(accepted), "share of pool": len(accepted) / max(len(pool), 1)}
    if expected:
        shifts = (abs(counts[name] / total - expected[name] / expected_total) for name in counts | expected)
        described["classes"] = len(counts)
        described["largest class"] = max(counts.values()) / total if total else None
        described["class shift"] = sum(shifts) / 2 if total else None
    right = list(_are_right(accepted, {example.id: example.label for example in pool if example.labels}, task))
    return described | {"precision": sum(right) / len(right) if right else None}


def summary(rounds: Sequence[Mapping[str, Any]], primary: str) -> Iterator[Listing | Measure]:
    """From one fit's entries in a result's `rounds`. The measures are those of the last round."""
    described = [each for each in rounds if "accepted" in each]
    if not described:
        return
    last = described[-1]
    shown = described[-last["round"] - 1 :]  # a strategy around this one may have begun its rounds several times
    names = [name for name in last["accepted"] if any(each["accepted"].get(name) is not None for each in shown)]
    rows = [
        [each["round"], *map(each["accepted"].get, names), *(scores[primary] for scores in each["metrics"].values())]
        for each in shown
    ]
    yield Listing("Rounds", ["round", *names, *last["metrics"]], rows, _CAPTION)
    yield Measure("share of pool accepted", last["accepted"]["share of pool"])
    if (precision := last["accepted"]["precision"]) is not None:
        yield Measure("error of accepted labels", 1 - precision)


def _are_right(accepted: Sequence[Example], gold: Mapping[str, Label], task: Task) -> Iterator[bool]:
    """Say whether each part of each label is right. Tokens outside spans would swamp the rest, and are left out."""
    for example in (example for example in accepted if example.id in gold):
        matches = task.label_type.matches(example.label, gold[example.id])
        yield from compress(matches, (tag != OUTSIDE for tag in example.label)) if task.has_spans else matches
