"""Progress through a long stage, with the time that is left."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from deeplo.core.events import ONE_OFF_SECONDS, Event, Measure, Progress

Emit = Callable[[Event], None]


class Countdown:
    """Work is counted in steps, of which `per_unit` make one of the `unit` that is shown."""

    def __init__(self, emit: Emit, stage: str, unit: str, total: int | None, per_unit: int = 1) -> None:
        self._emit, self._stage, self._unit, self._total, self._per_unit = emit, stage, unit, total, per_unit
        self._done = 0
        self._began = time.monotonic()
        self.advance(0)

    def advance(self, steps: int) -> None:
        self._done += steps
        left = ""
        if self._total and self._done > 0:
            seconds = (time.monotonic() - self._began) / self._done * max(self._total - self._done, 0)
            left = f", about {timedelta(seconds=round(seconds))} left"
        total = -(-self._total // self._per_unit) if self._total else None
        self._emit(Progress(f"{self._stage}{left}: {self._unit}", self._done // self._per_unit, total))


@contextmanager
def one_off(emit: Emit) -> Iterator[None]:
    """Report the time of a block whose result is cached, so that it does not count as the cost of every fit."""
    began = time.monotonic()
    yield
    emit(Measure(ONE_OFF_SECONDS, time.monotonic() - began))
