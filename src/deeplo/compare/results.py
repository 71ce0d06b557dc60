"""Holds each candidate's folds, and scores and ranks the candidates on them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import median
from typing import Self

import numpy as np
from numpy.typing import NDArray

from deeplo.compare.runs import trial_of
from deeplo.compare.search_space import CandidateSpec
from deeplo.core.examples import Prediction
from deeplo.core.labels.base import LabelType
from deeplo.core.records import Record, Records
from deeplo.core.sampling import split_groups
from deeplo.core.task import Task
from deeplo.datasets.chosen import scorable
from deeplo.datasets.splits import Splits
from deeplo.stats.intervals import Estimate
from deeplo.stats.jackknife import jackknife, scores_without_each
from deeplo.store.finished import FinishedRun
from deeplo.store.runs import Result
from deeplo.store.scored import stored_predictions

FEWEST_FOLDS = 3  # needed for a verdict
LOSING_CHANCE = 0.01  # a candidate with a smaller chance of being the better one has clearly lost
_LIKELY_CHANCE = 0.8


@dataclass(frozen=True)
class Fold:
    """One candidate's predictions for one fold. `seconds` leaves out work that is done once for all folds."""

    predictions: Sequence[Prediction]
    records: Sequence[Record]
    seconds: float = 0.0
    predict_seconds: float = 0.0

    @classmethod
    def of(cls, result: Result, task: Task) -> Self:
        run = FinishedRun(result)
        examples = run.scored_examples("dev")
        predictions, records = (
            stored_predictions(run.folder, examples, task.label_type),
            [example["record"] for example in examples],
        )
        return cls(
            predictions, records, result["seconds"] - result.get("one_off_seconds", 0), result["predict_seconds"]
        )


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
    def adds_knowledge(self) -> bool:
        """Whether its last technique draws on more than the labels: pretrained parts, word vectors or other labels."""
        spec, offers = self.spec, self.spec.offers
        if len(self.specs) > 1:
            return False
        if "strategy" not in spec.combination.choices() and (spec.downloads or self.base):
            return True
        return offers.uses_noisy or offers.uses_auxiliary or offers.uses_synthetic or bool(offers.uses_resources)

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
    """Scores candidates on the pooled predictions of their folds. `folds` is the number of folds in one repeat.

    `default` names the task's default model, which stays the best unless another is likely better.
    """

    def __init__(self, draw: Splits, default: str = "") -> None:
        self.draw, self.task, self.default = draw, draw.task, default
        self.folds = len(draw.folds)
        self.sign = 1 if self.task.higher_is_better else -1
        labelled = scorable(draw.whole.labelled)
        numbers = np.unique(split_groups(labelled, self.folds), return_inverse=True)[1].tolist()
        self._group_of = {example.id: number for example, number in zip(labelled, numbers, strict=True)}
        self._groups: dict[int, list[int]] = {}
        self._scores: dict[tuple[CandidateResults, tuple[int, ...]], float] = {}
        self._without_each: dict[tuple[CandidateResults, tuple[int, ...]], NDArray[np.float64]] = {}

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
        """Estimate the difference in score on shared folds, from the paired out-of-fold results of every example.

        The error is the jackknife's over groups. A group is left out of all repeats at once, so that scoring the same
        examples again does not pass for more data. The jackknife takes the k fitted models as fixed, so its variance is
        multiplied by k / (k − 1), as a rough allowance for their having been trained on each other's examples.
        """
        shared = candidate.shared(other)
        if not math.isfinite(value := self.score(candidate, shared) - self.score(other, shared)):
            return None
        return self.estimate(value, self.without_each(candidate, shared) - self.without_each(other, shared))

    def estimate(self, value: float, without_each: NDArray[np.float64]) -> Estimate:
        """Return the jackknife's estimate, with its variance multiplied by k / (k − 1)."""
        found = jackknife(value, without_each)
        return replace(found, error=found.error * math.sqrt(self.folds / (self.folds - 1)))

    def groups(self, candidate: CandidateResults, folds: Iterable[int]) -> list[int]:
        """Return the number of each record's group. These are the groups that the folds keep whole."""
        groups: list[int] = []
        for number in folds:
            if number not in self._groups:
                gold = trial_of(self.draw, number).scored["dev"]
                self._groups[number] = [self._group_of[example.id] for example in gold]
            own = self._groups[number]
            groups += own * (len(candidate.folds[number].records) // len(own))  # guessing scores each several times
        return groups

    def without_each(self, candidate: CandidateResults, folds: tuple[int, ...]) -> NDArray[np.float64]:
        """Return the score on these folds with each group left out in turn."""
        if (candidate, folds) not in self._without_each:
            records, groups = self.records(candidate, folds), self.groups(candidate, folds)
            self._without_each[candidate, folds] = scores_without_each(self.task, records, groups)
        return self._without_each[candidate, folds]

    def chance_of_lead(self, candidate: CandidateResults, other: CandidateResults) -> float:
        """Return the chance that `candidate` is better than `other`, as a one-sided p-value."""
        if (found := self.difference(candidate, other)) is None:
            return 0.5
        half = found.p_value() / 2
        return 1 - half if self.sign * found.value > 0 else half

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
        """Return the highest scorer that is the default model or likely better. A tie goes to the one tried first."""
        offsets = self.offsets(eligible)
        order = sorted(eligible, key=lambda own: -self.signed(self.score(own, eligible[own]) + offsets[own]))
        if (default := next((own for own in order if own.name == self.default), None)) is None:
            return order[0]
        return next(own for own in order if own is default or self.chance_of_lead(own, default) > _LIKELY_CHANCE)

    def margins(self, eligible: Eligible) -> dict[CandidateResults, float]:
        """Return the lead over the default model that each candidate needs in order to replace it in `best`."""
        margins = dict.fromkeys(eligible, 0.0)
        for default in (own for own in eligible if own.name == self.default):
            for own in eligible:
                if own is not default and (found := self.difference(own, default)):
                    margins[own] = replace(found, value=0, level=2 * (1 - _LIKELY_CHANCE)).interval()[1]
        return margins

    def ranked(self, candidates: Iterable[CandidateResults], eligible: Eligible) -> list[CandidateResults]:
        """List the best candidate, and then the others by their difference from it on shared folds."""
        best = self.best(eligible)

        def signed(result: CandidateResults) -> float:
            return self.signed(self.score(result, result.shared(best)) - self.score(best, result.shared(best)))

        started = [result for result in candidates if result.folds]
        return sorted(started, key=lambda result: (result is not best, -signed(result)))
