"""Races candidates on shared folds until nothing is in doubt, or until the rest of the time is needed for the refit."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

from deeplo.compare.answer import FAILED, OUT_OF_TIME
from deeplo.compare.clock import Clock
from deeplo.compare.priorities import REPEATS, NextFit, by_priority, expected_seconds, next_fits
from deeplo.compare.proposals import extensions, plain_models, proposals, rescues
from deeplo.compare.results import CandidateResults, Eligible, Fold, FoldScorer
from deeplo.compare.runs import FoldRequest, RefitRequest
from deeplo.compare.search_space import CandidateSpec, Combination, SearchSpace
from deeplo.core.errors import InputError
from deeplo.core.events import Event
from deeplo.datasets.splits import Splits
from deeplo.runner.workers.pool import WorkerPool
from deeplo.store.runs import Result

_LARGEST_ENSEMBLE = 3
REPORT_SECONDS = 2
_LEAST_SECONDS = 1
_IMPORT_SECONDS = 10
_FULL_BATCH_SPEEDUP = 2  # an encoder is about this much faster on a test set than on a fold, which is mostly padding
_FIRST_FOLD_SHARE = 0.15  # this and the next two are upper limits, as shares of the budget
_CURVE_SHARE = 0.1
_TEST_SHARE = 0.4


class Race:
    """Schedules the fits. `results` holds every run used, and `is_settled` says that nothing was left to try."""

    def __init__(
        self,
        space: SearchSpace,
        draw: Splits,
        pool: WorkerPool[FoldRequest | RefitRequest],
        clock: Clock,
        emit: Callable[[Event], None],
    ) -> None:
        self.space, self.draw, self.pool, self.clock, self.emit = space, draw, pool, clock, emit
        self.scorer = FoldScorer(draw, space.default_model)
        self.results: dict[str, Result] = {}
        self.is_settled = False
        self._plain_models = plain_models(space)
        self._candidates: dict[Combination, CandidateResults] = {}
        self._proposed: dict[Combination, CandidateResults] = {}
        self._limits: dict[CandidateResults, float] = {}
        self._under_way: dict[str, tuple[CandidateResults, int]] = {}

    @property
    def candidates(self) -> list[CandidateResults]:
        return list(self._candidates.values())

    @property
    def running(self) -> list[CandidateResults]:
        return [candidate for candidate, _ in self._under_way.values()]

    def eligible(self) -> Eligible:
        """Return the candidates that may win. One without a whole repeat must leave time for its own refit."""
        in_time = [
            own
            for own in self.candidates
            if self.scorer.whole_repeats(own) or (own.folds and expected_seconds(own) < self.clock.left)
        ]
        return self.scorer.eligible(self.candidates if all(own.is_trivial for own in in_time) else in_time)

    def references(self) -> dict[CandidateResults, CandidateResults]:
        """Map each candidate to what it is tested against: its base, the default model, or the trivial baseline."""
        started = [model for model in self.candidates if model.folds]
        models = [model for model in started if model.base is None and not model.is_trivial]
        models.sort(key=lambda model: model.name != self.space.default_model)
        references = {own: own.base or models[0] for own in started if not own.is_trivial and own is not models[0]}
        return references | dict(zip(models[:1], (model for model in started if model.is_trivial), strict=False))

    def run(self, show: Callable[[], None]) -> None:
        try:
            for spec in self._plain_models:
                self._propose(spec, None)
            has_results = True
            while (has_results and self._fill()) or self._under_way:
                show()
                has_results = False
                for request, result in self.pool.finished():
                    has_results = True
                    self._record(*self._under_way.pop(request.job.key), result)
        finally:
            self.pool.cancel()
            self._under_way.clear()

    def stored(self, request: FoldRequest) -> Result | None:
        job, any_code = request.job, self.space.command_options.reuse == "any"
        return self.pool.store.reusable(job.key, self._stored_keys.get(job.id, []), any_code, with_model=False)

    def note(self, request: FoldRequest, result: Result) -> Result:
        job = request.job
        self.results[job.key] = result | {"overrides": [*job.overrides], "axes": job.axes}
        return self.results[job.key]

    def shortlist(self, eligible: Eligible) -> list[CandidateResults]:
        """List the best few candidates that differ in model or vectors, from which ensembles are built."""
        best: dict[tuple[str, str], CandidateResults] = {}
        for result in (result for result in self.scorer.ranked(eligible, eligible) if not result.is_trivial):
            best.setdefault((result.spec.combination.model, result.spec.combination.embeddings), result)
        return list(best.values())[:_LARGEST_ENSEMBLE]

    def refit_seconds(self, members: Sequence[CandidateResults]) -> float:
        return 1.5 * sum(map(expected_seconds, members)) + REPORT_SECONDS

    def test_seconds(self, members: Sequence[CandidateResults]) -> float:
        """Estimate the time to predict the test set from the slowest fold, as others may have used cached features."""
        slowest = {member: max(fold.predict_seconds for fold in member.folds.values()) for member in members}
        per_fold = sum(time / (_FULL_BATCH_SPEEDUP if member.spec.downloads else 1) for member, time in slowest.items())
        return per_fold * self._test_in_folds

    @cached_property
    def _test_in_folds(self) -> float:
        test, labelled = self.draw.whole.scored.get("test", ()), self.draw.whole.labelled
        return self.scorer.folds * sum(map(self.draw.task.cost, test)) / sum(map(self.draw.task.cost, labelled))

    @cached_property
    def _stored_keys(self) -> dict[str, list[str]]:
        return self.pool.store.keys_by_id()

    def _fill(self) -> bool:
        """Start the fits of highest priority while workers and time allow. Return whether any is running."""
        while self.pool.has_room:
            eligible = self.eligible()
            fits, seconds = self._next_fits(eligible), self._seconds_to_race(eligible)
            timed_out = any(candidate.stopped == OUT_OF_TIME for candidate in self.candidates)
            self.is_settled = not (fits or self._under_way or timed_out)
            has_model = any(not model.is_trivial and (model.folds or not model.stopped) for model in self.candidates)
            if not has_model and (untried := [fit for fit in fits if not fit.candidate.folds]):
                self._start(untried[0], math.inf)  # however short the budget, one model is tried
            elif affordable := [fit for fit in fits if fit.seconds < seconds or self._needs_first_fold(fit.candidate)]:
                limit = seconds if len(affordable) == 1 else self._limit(affordable[0].candidate, seconds)
                self._start(affordable[0], max(limit, _LEAST_SECONDS))
            elif one_fold := [fit for fit in fits if expected_seconds(fit.candidate) < seconds]:
                self._start(one_fold[0], seconds)  # nothing else wants the time, and one fold can show a large gain
            else:
                break
        return bool(self._under_way)

    def _needs_first_fold(self, candidate: CandidateResults) -> bool:
        """Return whether this is an untried cheap model, which may use even the time reserved for the refit."""
        is_cheap = candidate.spec in self._plain_models and not candidate.spec.is_network
        return is_cheap and not (candidate.folds or candidate.gave_up_after) and self.clock.left > 0

    def _next_fits(self, eligible: Eligible) -> list[NextFit]:
        specs: list[tuple[CandidateSpec, CandidateResults | None]] = [(spec, None) for spec in self._plain_models]
        quick = (self._proposed[spec.combination] for spec in self._plain_models if not spec.is_network)
        if eligible and all(result.folds or result.stopped or result.gave_up_after for result in quick):
            specs += proposals(self.space, self.scorer.ranked(self.candidates, eligible))
        specs += rescues(self.space, self.candidates)
        known = len(self._candidates)
        proposed = [self._propose(*proposal) for proposal in specs]
        if len(self._candidates) > known:  # the store already had folds for the new candidates
            return self._next_fits(self.eligible())
        leader = self.scorer.best(eligible) if eligible else None
        candidates = list(dict.fromkeys([*self.candidates, *proposed]))
        found = next_fits(self.scorer, candidates, leader, self.references(), self._under_way.values())
        return by_priority(found, self.scorer.folds)

    def _propose(self, spec: CandidateSpec, base: CandidateResults | None) -> CandidateResults:
        if spec.combination not in self._proposed:
            self._proposed[spec.combination] = candidate = CandidateResults(str(spec.combination), [spec], base)
            for fold in range(REPEATS * self.scorer.folds):
                if result := self.stored(FoldRequest(spec.job, fold)):
                    self._candidates[spec.combination] = candidate
                    self._record(candidate, fold, result)
            if candidate.folds:  # an earlier race may have extended it, even if it no longer leads
                for extension in extensions(self.space, candidate):
                    self._propose(*extension)
        return self._proposed[spec.combination]

    def _seconds_to_race(self, eligible: Eligible) -> float:
        if not eligible or not (members := self.shortlist(eligible)):
            return self.clock.left
        curve_fits = 2 * self.scorer.folds * expected_seconds(members[0])
        curve = min(curve_fits / self.pool.size, _CURVE_SHARE * self.clock.budget)
        test = min(self.test_seconds(members), _TEST_SHARE * self.clock.budget)
        return self.clock.left - self.refit_seconds(members) - test - curve

    def _limit(self, candidate: CandidateResults, seconds: float) -> float:
        """Return a fit's time limit. A first fold gets a share, which is larger if it fills an encoder's cache."""
        if candidate.folds:
            return seconds
        if candidate.gave_up_after:
            return seconds / 2
        if (candidate.spec.downloads and candidate.adds_knowledge) or candidate.name == self.space.default_model:
            return 0.75 * seconds
        return min(seconds / 2, _FIRST_FOLD_SHARE * self.clock.budget + _IMPORT_SECONDS * candidate.spec.is_network)

    def _start(self, fit: NextFit, seconds: float) -> None:
        candidate, spec = fit.candidate, fit.candidate.spec
        try:
            with self.clock.paused():
                for part in spec.downloads if not candidate.folds else ():
                    part.fetch(self.draw.task, self.emit)
        except InputError as error:
            candidate.stopped = FAILED
            self.space.rule_out(spec.combination, error.message)
            return
        self._candidates[spec.combination] = candidate
        request = FoldRequest(spec.job, fit.fold)
        self._under_way[request.job.key] = candidate, fit.fold
        self._limits[candidate] = seconds
        self.pool.start(request, seconds)

    def _record(self, candidate: CandidateResults, fold: int, result: Result | None) -> None:
        if result is None:
            candidate.gave_up_after = self._limits[candidate]
            candidate.stopped = OUT_OF_TIME if candidate.folds else None
            return
        result = self.note(FoldRequest(candidate.spec.job, fold), result)
        if result["status"] == "done":
            candidate.folds[fold] = Fold.of(result, self.scorer.task)
        else:
            candidate.stopped = FAILED
