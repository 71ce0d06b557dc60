"""Holds each candidate's folds, and scores and ranks the candidates on them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Self

import numpy as np
from numpy.typing import NDArray

from deeplo.compare.search_space import CandidateSpec
from deeplo.core.examples import Prediction
from deeplo.core.labels.base import LabelType
from deeplo.core.records import Record, Records
from deeplo.core.task import Task
from deeplo.stats.intervals import Estimate, Sample, estimate
from deeplo.store.finished import FinishedRun
from deeplo.store.runs import Result
from deeplo.store.scored import stored_predictions

FEWEST_FOLDS = 3  # needed for a verdict
LOSING_CHANCE = 0.01  # a candidate with a smaller chance of being the better one has clearly lost
_LIKELY_CHANCE = 0.8


@dataclass(frozen=True)
class Fold:
    """One candidate's predictions for one fold. An ensemble's are not from a run, so they have no `replicates`."""

    predictions: Sequence[Prediction]
    records: Sequence[Record]
    seconds: float = 0.0
    predict_seconds: float = 0.0
    replicates: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    groups: int = 0

    @classmethod
    def of(cls, result: Result, task: Task) -> Self:
        run = FinishedRun(result)
        examples = run.scored_examples("dev")
        predictions, records = (
            stored_predictions(run.folder, examples, task.label_type),
            [example["record"] for example in examples],
        )
        return cls(predictions, records, result["seconds"], result["predict_seconds"], *run.bootstrap)


@dataclass(eq=False)
class CandidateResults:
    """The folds of a candidate, or of an ensemble of several `specs`. `base` lacks only its last technique.

    `stopped` says why it gets no more folds. If its first fold timed out, `gave_up_after` is that limit in seconds.
    """

    name: str
    specs: Sequence[CandidateSpec]
    base: "CandidateResults | None" = None
    folds: dict[int, Fold] = field(default_factory=dict)
    stopped: str | None = None
    gave_up_after: float = 0.0
    by_layer: LabelType | None = None  # what combines an ensemble that takes each layer from one member

    @property
    def spec(self) -> CandidateSpec:
        return self.specs[0]

    @property
    def is_trivial(self) -> bool:
        return self.spec.offers.is_trivial

    @property
    def seconds(self) -> float:
        """The median time of a fit. The first fold is left out if possible, because it fills the caches."""
        times = [fold.seconds for fold in self.folds.values()]
        return median(times[1:] or times)

    def shared(self, other: "CandidateResults") -> tuple[int, ...]:
        return tuple(sorted(self.folds.keys() & other.folds.keys()))


Eligible = Mapping[CandidateResults, tuple[int, ...]]
"""The candidates that may win, each with the folds that it is judged on."""


class FoldScorer:
    """Scores candidates on the pooled predictions of their folds. `folds` is the number of folds in one repeat."""

    def __init__(self, task: Task, folds: int) -> None:
        self.task = task
        self.folds = folds
        self.sign = 1 if task.higher_is_better else -1
        self._scores: dict[tuple[CandidateResults, tuple[int, ...]], float] = {}

    def records(self, candidate: CandidateResults, folds: Iterable[int]) -> Records:
        return Records([record for number in folds for record in candidate.folds[number].records])

    def score(self, candidate: CandidateResults, folds: tuple[int, ...]) -> float:
        """Return the primary metric over these folds, or NaN if it is undefined."""
        if (candidate, folds) not in self._scores:
            score = self.task.primary_score(self.records(candidate, folds), None) if folds else None
            self._scores[candidate, folds] = math.nan if score is None else score
        return self._scores[candidate, folds]

    def signed(self, score: float | None) -> float:
        return -math.inf if score is None or math.isnan(score) else self.sign * score

    def whole_repeats(self, candidate: CandidateResults) -> tuple[int, ...]:
        """Return the folds of the repeats that the candidate has completed. A repeat scores each example once."""
        repeats = [number // self.folds for number in candidate.folds]
        return tuple(number for number in sorted(candidate.folds) if repeats.count(number // self.folds) == self.folds)

    def difference(self, candidate: CandidateResults, other: CandidateResults) -> Estimate | None:
        """Estimate the difference in score on shared folds, allowing for the overlap of their training sets."""
        shared = candidate.shared(other)
        if not (values := self._by_fold(candidate, other, shared)) or len(values) < 2:
            return None
        pooled = self.score(candidate, shared) - self.score(other, shared)
        return estimate([Sample(list(values.values()), np.empty(0), 0, self.folds, pooled)])

    def chance_of_lead(self, candidate: CandidateResults, other: CandidateResults) -> float:
        """Return the chance that `candidate` is better than `other`, as a one-sided p-value.

        The first folds are judged by resampling their examples (Tsamardinos et al. 2018), so one may be enough.
        """
        shared = candidate.shared(other)
        is_early = len(shared) <= self.folds and len(candidate.specs) == len(other.specs) == 1
        found = self._resampled(candidate, other) if is_early else self.difference(candidate, other)
        if found is None:
            return 0.5
        half = found.p_value() / 2
        return 1 - half if self.sign * found.value > 0 else half

    def _resampled(self, candidate: CandidateResults, other: CandidateResults) -> Estimate | None:
        samples = [
            Sample([value], candidate.folds[n].replicates - other.folds[n].replicates, candidate.folds[n].groups)
            for n, value in self._by_fold(candidate, other, candidate.shared(other)).items()
        ]
        return estimate(samples) if samples else None

    def _by_fold(self, candidate: CandidateResults, other: CandidateResults, folds: Iterable[int]) -> dict[int, float]:
        differences = {number: self.score(candidate, (number,)) - self.score(other, (number,)) for number in folds}
        return {number: value for number, value in differences.items() if math.isfinite(value)}

    def eligible(self, candidates: Iterable[CandidateResults]) -> Eligible:
        """Return the candidates that may win, with the folds on which they are compared.

        These normally have a whole repeat. If one with fewer folds is likely better, all are compared on its folds.
        """
        started = [result for result in candidates if result.folds]
        eligible = {result: folds for result in started if (folds := self.whole_repeats(result))}
        unfinished = [result for result in started if result not in eligible]
        for result in sorted(unfinished, key=lambda result: -len(result.folds)):
            if not eligible or self._is_likely_better(result, self.best(eligible)):
                folds = tuple(sorted(result.folds))
                eligible = {other: folds for other in started if other.shared(result) == folds}
        return eligible

    def _is_likely_better(self, candidate: CandidateResults, other: CandidateResults) -> bool:
        needed = _LIKELY_CHANCE if len(candidate.folds) >= FEWEST_FOLDS else 1 - LOSING_CHANCE
        return self.chance_of_lead(candidate, other) > (0.5 if other.is_trivial else needed)

    def offsets(self, eligible: Eligible) -> dict[CandidateResults, float]:
        """Return what to add to each score to allow for candidates having had different, easier or harder, repeats."""
        anchor = max(eligible, key=lambda own: (len(eligible[own]), self.signed(self.score(own, eligible[own]))))
        overall = self.score(anchor, eligible[anchor])
        shared = {result: tuple(n for n in folds if n in anchor.folds) for result, folds in eligible.items()}
        return {result: float(np.nan_to_num(overall - self.score(anchor, folds))) for result, folds in shared.items()}

    def best(self, eligible: Eligible) -> CandidateResults:
        """Return the best candidate. A tie goes to the one that was tried first, which is the cheaper."""
        offsets = self.offsets(eligible)
        return max(eligible, key=lambda result: self.signed(self.score(result, eligible[result]) + offsets[result]))

    def ranked(self, candidates: Iterable[CandidateResults], eligible: Eligible) -> list[CandidateResults]:
        """List the best candidate, and then the others by their difference from it on shared folds."""
        best = self.best(eligible)

        def signed(result: CandidateResults) -> float:
            return self.signed(self.score(result, result.shared(best)) - self.score(best, result.shared(best)))

        started = [result for result in candidates if result.folds]
        return sorted(started, key=lambda result: (result is not best, -signed(result)))
