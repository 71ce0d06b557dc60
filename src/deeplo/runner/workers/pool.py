"""The worker pool of sweeps and comparisons.

A `concurrent.futures` executor would not do: it cannot stop one running call, and one crash fails all of its calls.
"""

import math
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import wait
from typing import Generic, TypeVar

from deeplo.core.events import Progress
from deeplo.runner.workers import devices
from deeplo.runner.workers.process import Died, Returned, WorkerProcess
from deeplo.runner.workers.worker import DIED, FitRequest, run_request
from deeplo.store.runs import Result, Store

Request = TypeVar("Request", bound=FitRequest)

_GRACE_SECONDS = 2
_TICK_SECONDS = 0.25
_MOST_WORKERS = 60 if sys.platform == "win32" else sys.maxsize  # Windows waits on only so many pipes at once


@dataclass
class _Worker(Generic[Request]):
    number: int
    process: WorkerProcess
    request: Request | None = None
    deadline: float = math.inf
    libraries: frozenset[str] = frozenset()


class WorkerPool(Generic[Request]):
    """Up to `size` long-lived processes, by default one a core. Leaving the `with` block ends them all.

    Each gets `threads` threads for its numerical libraries, by default its share of the cores.
    """

    def __init__(self, store: Store, size: int | None, threads: int | None = None) -> None:
        self.store = store
        self.size = min(size or devices.cores(), _MOST_WORKERS)
        self._environment = devices.thread_limits(self.size, threads)
        self._workers: list[_Worker[Request]] = []

    def __enter__(self) -> "WorkerPool[Request]":
        self._spawn()  # it starts up while the first request is prepared
        return self

    def __exit__(self, *details: object) -> None:
        for worker in list(self._workers):
            self._kill(worker)

    @property
    def under_way(self) -> list[Request]:
        return [worker.request for worker in self._workers if worker.request is not None]

    @property
    def has_room(self) -> bool:
        return len(self.under_way) < self.size

    def start(self, request: Request, seconds: float = math.inf, waits: bool = True) -> None:
        """Give the request to the idle worker that has imported most of what it needs.

        It is given up after `seconds`, or at once if another command holds the same run and `waits` is false.
        """
        for worker in [worker for worker in self._workers if worker.request is None and not worker.process.is_alive]:
            self._kill(worker)
        libraries = frozenset(request.job.setup.libraries)
        idle = [worker for worker in self._workers if worker.request is None]
        worker = max(idle, key=lambda worker: len(worker.libraries & libraries)) if idle else self._spawn()
        worker.request, worker.deadline = request, time.monotonic() + seconds
        worker.libraries |= libraries
        worker.process.start(
            partial(run_request, request, self.store, worker.number, waits=waits, deadline=worker.deadline)
        )

    def finished(
        self, show: Callable[[Request, Progress], None] | None = None
    ) -> Iterator[tuple[Request, Result | None]]:
        """Yield the requests that end within a moment, each with its result, or with None if it was given up.

        One whose worker died has a failed result that is not in the store, so its `path` is None.
        """
        busy = [(worker, worker.request) for worker in self._workers if worker.request is not None]
        wait([worker.process.connection for worker, _ in busy], _TICK_SECONDS if busy else 0)
        for worker, request in busy:
            while isinstance(message := worker.process.receive(), Progress):
                if show:
                    show(request, message)
            if isinstance(message, Returned):
                worker.request = None
                yield request, message.value
            elif isinstance(message, Died):
                self._kill(worker)
                error = f"{DIED} {message.reason.splitlines()[-1]}"
                yield request, request.job.result("failed", error=error, path=None, cached=False)
            elif time.monotonic() > worker.deadline + _GRACE_SECONDS:
                self._kill(worker)
                yield request, None

    def cancel(self) -> None:
        """Give up every request that is under way."""
        for worker in [worker for worker in self._workers if worker.request is not None]:
            self._kill(worker)

    def _spawn(self) -> _Worker[Request]:
        """Start a worker with the lowest free number, so that it takes the GPU of one that has ended."""
        number = min(set(range(len(self._workers) + 1)) - {worker.number for worker in self._workers})
        self._workers.append(_Worker(number, WorkerProcess(self._environment)))
        return self._workers[-1]

    def _kill(self, worker: _Worker[Request]) -> None:
        self._workers.remove(worker)
        worker.process.kill()
