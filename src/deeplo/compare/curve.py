"""The winner's learning curve, and what twice the labels would give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from deeplo.compare.choice import Interval
from deeplo.compare.results import CandidateResults, FoldScorer
from deeplo.compare.runs import trial_of
from deeplo.datasets.splits import Splits

SHARES = (0.5, 0.25)  # of each fold's training labels

_SMALLEST_ERROR = 1e-3


@dataclass(frozen=True)
class Curve:
    """The `scores` measured at `sizes`, with the extrapolated score `with_all` labels and `gain` from twice as many.

    `shift` has been added to every score, to bring the last measured one to the winner's corrected score.
    """

    name: str
    folds: int
    sizes: Sequence[float]
    scores: Sequence[float]
    with_all: float
    gain: float
    shift: float = 0.0


def extrapolated(sizes: Sequence[float], errors: Sequence[float], size: float) -> float:
    """Return e(n) = e(m) · (n / m)^−b, where m is the last size and b ≥ 0 is fitted on logs (Cortes et al. 1994)."""
    slope = np.polyfit(np.log(sizes), np.log(np.clip(errors, _SMALLEST_ERROR, None)), 1)[0]
    return float(errors[-1] * (size / sizes[-1]) ** min(slope, 0))


def joined(curve: Curve, corrected: Interval, score_range: tuple[float, float]) -> tuple[Curve, Interval]:
    """Return one estimate of the score with all labels, and the curve moved so that it passes through that estimate.

    `corrected` is the better measure of the level: it uses every fold, and takes out the luck of having been chosen.
    But its folds learnt from fewer labels than the refit does, so the curve supplies the step from there to all labels.
    The step is an extrapolation, so the interval is widened by it rather than moved.
    """

    def bounded(score: float) -> float:
        return float(np.clip(score, *score_range))

    shift, step = corrected.value - curve.scores[-1], curve.with_all - curve.scores[-1]
    with_all = bounded(corrected.value + step)
    scores = [bounded(score + shift) for score in curve.scores]
    moved = replace(
        curve, scores=scores, with_all=with_all, gain=bounded(with_all + curve.gain) - with_all, shift=shift
    )
    return moved, Interval(with_all, bounded(corrected.low + min(step, 0)), bounded(corrected.high + max(step, 0)))


def learning_curve(scorer: FoldScorer, draw: Splits, by_share: Mapping[float, CandidateResults]) -> Curve | None:
    """Fit a curve to the folds that were run at every share of the labels. Return None if there are too few points."""
    shares = sorted(share for share, result in by_share.items() if result.folds)
    folds = tuple(sorted(set.intersection(*(set(by_share[share].folds) for share in shares))))
    if not folds:
        return None
    cost = draw.task.cost
    sizes = [fmean(sum(map(cost, trial_of(draw, n, share).labelled)) for n in folds) for share in shares]
    scores = [scorer.score(by_share[share], folds) for share in shares]
    if len(set(sizes)) < 2 or not np.isfinite(scores).all():
        return None
    ideal, labels = draw.task.score_range[draw.task.higher_is_better], sum(map(cost, draw.whole.labelled))
    errors = [abs(ideal - score) for score in scores]
    with_all, with_twice = (ideal - scorer.sign * extrapolated(sizes, errors, size) for size in (labels, 2 * labels))
    return Curve(by_share[1].name, len(folds), sizes, scores, with_all, with_twice - with_all)
