"""The copying task of Hochreiter and Schmidhuber 1997: say nothing for a long time, then repeat what came first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.records import Record, Records, Scores, Weights, ratio
from deeplo.tasks.tagging.pos import PartsOfSpeech

BLANK, RUN = "-", "!"
_LEAST_PROBABILITY = 1e-12


@dataclass(frozen=True)
class Copying(PartsOfSpeech):
    """Copying is scored by cross-entropy, in nats for each step. `copied_accuracy` leaves out the blanks."""

    name = "copying"
    primary = "cross_entropy"
    higher_is_better = False
    score_range = (0.0, math.inf)

    unit: Literal["tokens", "examples"] = "examples"  # type: ignore[misc]

    def records(
        self,
        gold: Sequence[Example],
        predicted: Sequence[Prediction],
        train: Sequence[Example] = (),
        target: str = MAIN,
    ) -> list[Record]:
        return [_record(example.labels[target], made) for example, made in zip(gold, predicted, strict=True)]

    def score(self, records: Records, weights: Weights = None) -> Scores:
        nats, steps, right, due = (records.total(name, weights) for name in ("nats", "steps", "right", "due"))
        return {"cross_entropy": ratio(nats, steps), "copied_accuracy": ratio(right, due)}


def _record(tags: Sequence[str], made: Prediction) -> Record:
    """Count one example's nats and right answers. A model without probabilities is taken to be certain."""
    is_right = np.equal(tags, made.label)
    chances = is_right if made.probabilities is None else made.probabilities * np.equal.outer(tags, made.classes)
    nats = -np.log(chances.reshape(len(tags), -1).sum(1, dtype=float).clip(_LEAST_PROBABILITY, 1)).sum()
    is_due = np.not_equal(tags, BLANK)
    return {"nats": float(nats), "steps": len(tags), "right": int(is_right[is_due].sum()), "due": int(is_due.sum())}
