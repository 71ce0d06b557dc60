"""Runs the product's own race and conclusion over recorded fits, on a simulated clock."""

import math
from types import SimpleNamespace
from unittest.mock import patch

from recording import Recording

from deeplo.compare.answer import Answer
from deeplo.compare.clock import Clock
from deeplo.compare.conclusion import Conclusion
from deeplo.compare.race import Race
from deeplo.compare.results import Fold
from deeplo.compare.runs import RefitRequest
from deeplo.compare.search_space import Combination


class SimulatedClock(Clock):
    spent = 0.0

    def __init__(self, budget: float) -> None:
        super().__init__(budget, 0)


class ReplayPool:
    """Stands for one worker and an empty store. Each fit moves the clock on by its recorded time."""

    size = 1
    store = SimpleNamespace(reusable=lambda *keys, **options: None, keys_by_id=dict)

    def __init__(self, recording: Recording, clock: SimulatedClock) -> None:
        self.recording, self.clock = recording, clock
        self.under_way, self._limit = [], math.inf

    @property
    def has_room(self) -> bool:
        return not self.under_way

    def start(self, request, seconds: float = math.inf) -> None:
        self.under_way, self._limit = [request], seconds

    def cancel(self) -> None:
        self.under_way = []

    def finished(self):
        for request in self.under_way:
            if isinstance(request, RefitRequest):
                fits = [self.recording.fit(_combination(job), None) for job in request.members]
            else:
                fits = [self.recording.fit(_combination(request.candidate_job), request.fold, request.share)]
            seconds = sum(fit.seconds for fit in fits)
            self.clock.spent += min(seconds, self._limit)
            self.cancel()
            yield request, {"status": "done", "path": "replayed", "fold": fits[0]} if seconds <= self._limit else None


def _combination(job) -> Combination:
    return Combination(
        **{group: job.setup.choices[group] for group in Combination._fields if group in job.setup.choices}
    )


def replay(recording: Recording, budget: float) -> Answer:
    clock = SimulatedClock(budget)
    race = Race(recording.space, recording.draw, ReplayPool(recording, clock), clock, lambda event: None)
    with patch.object(Fold, "of", lambda result, task: result["fold"]):
        race.run(lambda: None)
        conclusion = Conclusion(race)
        conclusion.finish(lambda: None)
    return conclusion.answer
