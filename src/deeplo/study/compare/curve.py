"""The winner's learning curve, and what twice the labels would give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from deeplo.datasets.draw import Draw
from deeplo.study.compare.choice import Interval
from deeplo.study.compare.runs import trial_of
from deeplo.study.compare.standings import Judge, Standing
from deeplo.study.statistics import LEVEL

SHARES = (0.5, 0.25)
"""Of each fold's training labels."""

_SMALLEST_ERROR = 1e-3


@dataclass(frozen=True)
class Curve:
    """Measured `scores` at `sizes`; then, extrapolated, the score with all labels and the `gain` of twice as many."""

    name: str
    folds: int
    sizes: Sequence[float]
    scores: Sequence[float]
    with_all: float
    gain: Interval


def extrapolated(sizes: Sequence[float], errors: NDArray[np.float64], size: float) -> NDArray[np.float64]:
    """e(n) = e(m) · (n / m)^−b through the last point m (Cortes et al. 1994), with b ≥ 0 fitted on logarithms.

    `errors` is [sizes, curves], and the result [curves].
    """
    slope = np.polyfit(np.log(sizes), np.log(errors.clip(_SMALLEST_ERROR)), 1)[0].clip(max=0)
    return errors[-1] * (size / sizes[-1]) ** slope


def learning_curve(judge: Judge, draw: Draw, by_share: Mapping[float, Standing]) -> Curve | None:
    """From the folds that every share has. The gain's interval resamples the scored examples, and trusts the law."""
    shares = sorted(share for share, each in by_share.items() if each.folds)
    folds = tuple(sorted(set.intersection(*(set(by_share[share].folds) for share in shares))))
    if not folds:
        return None
    cost = draw.task.cost
    sizes = [fmean(sum(map(cost, trial_of(draw, n, share).labelled)) for n in folds) for share in shares]
    scores = np.array([judge.score(by_share[share], folds) for share in shares])
    if len(set(sizes)) < 2 or not np.isfinite(scores).all():
        return None
    replicates = np.ma.masked_invalid([[by_share[share].folds[n].replicates for n in folds] for share in shares])
    noise = (replicates - replicates.mean(axis=2, keepdims=True)).mean(axis=1).filled(0)  # [shares, replicates]
    ideal, labels = draw.task.score_range[draw.task.higher_is_better], sum(map(cost, draw.whole.labelled))
    errors = (judge.sign * (ideal - np.column_stack([scores, scores[:, None] + noise]))).clip(0)
    with_all, with_twice = (ideal - judge.sign * extrapolated(sizes, errors, size) for size in (labels, 2 * labels))
    gains = with_twice - with_all
    gain = Interval(float(gains[0]), *np.quantile(gains[1:], [LEVEL / 2, 1 - LEVEL / 2]).tolist())
    return Curve(by_share[1].name, len(folds), sizes, scores.tolist(), float(with_all[0]), gain)
