"""Tracks how much of a comparison's time budget is left."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Clock:
    def __init__(self, budget: float, started: float) -> None:
        self.budget = budget
        self._started = started

    @property
    def spent(self) -> float:
        return time.monotonic() - self._started

    @property
    def left(self) -> float:
        return self.budget - self.spent

    @contextmanager
    def paused(self) -> Iterator[None]:
        before = time.monotonic()
        try:
            yield
        finally:
            self._started += time.monotonic() - before
