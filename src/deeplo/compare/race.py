"""Racing candidates on shared folds until nothing is in doubt, or only the time that the winner needs is left."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

from deeplo.compare.answer import FAILED, OUT_OF_TIME
from deeplo.compare.clock import Clock
from deeplo.compare.priorities import REPEATS, Want, by_priority, expected_seconds, wants
from deeplo.compare.proposals import followers, plain_models, proposals
from deeplo.compare.results import Basis, Fold, Judge, Standing
from deeplo.compare.runs import FoldOrder, RefitOrder
from deeplo.compare.search_space import Candidate, Entry, Field
from deeplo.core.errors import InputError
from deeplo.core.events import Event
from deeplo.datasets.splits import Draw
from deeplo.runner.workers.pool import WorkerPool
from deeplo.store.runs import Result

_TEAM_SIZE = 3
_REPORT_SECONDS, _LEAST_SECONDS = 2, 1
_IMPORT_SECONDS = 10
_FULL_BATCHES = 2  # an encoder is about this much faster on a test set than on a fold, which is mostly padding
# Shares of the budget, each the most that goes to its purpose.
_FIRST_FOLD, _CURVE, _TEST = 0.15, 0.1, 0.4


class Race:
    """`results` has every run that it used. It `is_settled` if it ended with nothing left to try."""

    def __init__(
        self,
        field: Field,
        draw: Draw,
        pool: WorkerPool[FoldOrder | RefitOrder],
        clock: Clock,
        emit: Callable[[Event], None],
    ) -> None:
        self.field, self.draw, self.pool, self.clock, self.emit = field, draw, pool, clock, emit
        self.judge = Judge(draw.task, len(draw.folds))
        self.results: dict[str, Result] = {}
        self.is_settled = False
        self._plain_models = plain_models(field)
        self._standings: dict[Candidate, Standing] = {}
        self._proposed: dict[Candidate, Standing] = {}
        self._limits: dict[Standing, float] = {}
        self._under_way: dict[str, tuple[Standing, int]] = {}

    @property
    def standings(self) -> list[Standing]:
        return list(self._standings.values())

    @property
    def running(self) -> list[Standing]:
        return [standing for standing, _ in self._under_way.values()]

    def basis(self) -> Basis:
        return self.judge.basis(self.standings)

    def references(self) -> dict[Standing, Standing]:
        """What each is set against: its base; for a plain model the default one, and for that the trivial baseline."""
        started = [each for each in self.standings if each.folds]
        models = [each for each in started if each.base is None and not each.is_trivial]
        models.sort(key=lambda each: each.name != self.field.default_model)
        references = {each: each.base or models[0] for each in started if not each.is_trivial and each is not models[0]}
        return references | dict(zip(models[:1], (each for each in started if each.is_trivial), strict=False))

    def run(self, show: Callable[[], None]) -> None:
        try:
            for entry in self._plain_models:
                self._propose(entry, None)
            has_news = True
            while (has_news and self._fill()) or self._under_way:
                show()
                has_news = False
                for order, result in self.pool.finished():
                    has_news = True
                    self._take(*self._under_way.pop(order.job.key), result)
        finally:
            self.pool.cancel()
            self._under_way.clear()

    def stored(self, order: FoldOrder) -> Result | None:
        job, any_code = order.job, self.field.options_of_command.reuse == "any"
        return self.pool.store.reusable(job.key, self._stored_keys.get(job.id, []), any_code, with_model=False)

    def note(self, order: FoldOrder, result: Result) -> Result:
        self.results[order.job.key] = result = result | {"overrides": [*order.job.overrides], "axes": order.job.axes}
        return result

    def team(self, basis: Basis) -> list[Standing]:
        """The best few that differ in their model or their vectors, for ensembles."""
        best: dict[tuple[str, str], Standing] = {}
        for each in (each for each in self.judge.ranked(basis, basis) if not each.is_trivial):
            best.setdefault((each.entry.candidate.model, each.entry.candidate.embeddings), each)
        return list(best.values())[:_TEAM_SIZE]

    def refit_seconds(self, members: Sequence[Standing]) -> float:
        return 1.5 * sum(map(expected_seconds, members)) + _REPORT_SECONDS

    def test_seconds(self, members: Sequence[Standing]) -> float:
        """At the slowest rate of any fold, since the others may have found their features cached."""
        slowest = {each: max(fold.predict_seconds for fold in each.folds.values()) for each in members}
        per_fold = sum(seconds / (_FULL_BATCHES if each.entry.fetchers else 1) for each, seconds in slowest.items())
        return per_fold * self._test_in_folds

    @cached_property
    def _test_in_folds(self) -> float:
        test, labelled = self.draw.whole.scored.get("test", ()), self.draw.whole.labelled
        return self.judge.folds * sum(map(self.draw.task.cost, test)) / sum(map(self.draw.task.cost, labelled))

    @cached_property
    def _stored_keys(self) -> dict[str, list[str]]:
        return self.pool.store.keys_by_id()

    def _fill(self) -> bool:
        """Start what is wanted most while there is room and time; say whether anything is under way."""
        while self.pool.has_room:
            basis = self.basis()
            wanted, seconds = self._wants(basis), self._seconds_to_race(basis)
            self.is_settled = not (wanted or self._under_way or any(e.stopped == OUT_OF_TIME for e in self.standings))
            has_model = any(not each.is_trivial and (each.folds or not each.stopped) for each in self.standings)
            if not has_model and (untried := [each for each in wanted if not each.standing.folds]):
                self._start(untried[0], math.inf)  # however short the budget, one model is tried
            elif affordable := [each for each in wanted if each.seconds < seconds or self._is_owed(each.standing)]:
                self._start(affordable[0], max(self._limit(affordable[0].standing, seconds), _LEAST_SECONDS))
            else:
                break
        return bool(self._under_way)

    def _is_owed(self, standing: Standing) -> bool:
        """A cheap baseline gets a first fold even out of the time that is set aside."""
        is_cheap = standing.entry in self._plain_models and not standing.entry.is_network
        return is_cheap and not (standing.folds or standing.gave_up_after) and self.clock.left > 0

    def _wants(self, basis: Basis) -> list[Want]:
        entries: list[tuple[Entry, Standing | None]] = [(entry, None) for entry in self._plain_models]
        quick = (self._proposed[entry.candidate] for entry in self._plain_models if not entry.is_network)
        if basis and all(each.folds or each.stopped or each.gave_up_after for each in quick):
            entries += proposals(self.field, self.judge.ranked(self.standings, basis))
        known = len(self._standings)
        proposed = [self._propose(*each) for each in entries]
        if len(self._standings) > known:  # the store had folds of these
            return self._wants(self.basis())
        leader = self.judge.best(basis) if basis else None
        standings = list(dict.fromkeys([*self.standings, *proposed]))
        found = wants(self.judge, standings, leader, self.references(), self._under_way.values())
        return by_priority(found, self.judge.folds)

    def _propose(self, entry: Entry, base: Standing | None) -> Standing:
        if entry.candidate not in self._proposed:
            self._proposed[entry.candidate] = standing = Standing(str(entry.candidate), [entry], base)
            for fold in range(REPEATS * self.judge.folds):
                if result := self.stored(FoldOrder(entry.job, fold)):
                    self._standings[entry.candidate] = standing
                    self._take(standing, fold, result)
            if standing.folds:  # an earlier race may have gone on from it, whatever leads now
                for follower in followers(self.field, standing):
                    self._propose(*follower)
        return self._proposed[entry.candidate]

    def _seconds_to_race(self, basis: Basis) -> float:
        if not basis or not (members := self.team(basis)):
            return self.clock.left
        curve = min(2 * self.judge.folds * expected_seconds(members[0]) / self.pool.size, _CURVE * self.clock.budget)
        test = min(self.test_seconds(members), _TEST * self.clock.budget)
        return self.clock.left - self.refit_seconds(members) - test - curve

    def _limit(self, standing: Standing, seconds: float) -> float:
        """A first fold may take any time, so it gets a share. A plain pretrained model's also fills a cache."""
        if standing.folds:
            return seconds
        if standing.gave_up_after:
            return seconds / 2
        if standing.base is None and (standing.entry.fetchers or standing.name == self.field.default_model):
            return 0.75 * seconds
        return min(seconds / 2, _FIRST_FOLD * self.clock.budget + _IMPORT_SECONDS * standing.entry.is_network)

    def _start(self, want: Want, seconds: float) -> None:
        standing, entry = want.standing, want.standing.entry
        try:
            with self.clock.paused():
                for part in entry.fetchers if not standing.folds else ():
                    part.fetch(self.draw.task, self.emit)
        except InputError as error:
            standing.stopped = FAILED
            self.field.rule_out(entry.candidate, error.message)
            return
        self._standings[entry.candidate] = standing
        order = FoldOrder(entry.job, want.fold)
        self._under_way[order.job.key] = standing, want.fold
        self._limits[standing] = seconds
        self.pool.start(order, seconds)

    def _take(self, standing: Standing, fold: int, result: Result | None) -> None:
        if result is None:
            standing.gave_up_after = self._limits[standing]
            standing.stopped = OUT_OF_TIME if standing.folds else None
            return
        result = self.note(FoldOrder(standing.entry.job, fold), result)
        if result["status"] == "done":
            standing.folds[fold] = Fold.of(result)
        else:
            standing.stopped = FAILED
