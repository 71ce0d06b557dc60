"""Predicting a long stream of examples on all cores, in order and in flat memory."""

import functools
import gc
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

from threadpoolctl import threadpool_limits

from deeplo.core.errors import InputError
from deeplo.core.examples import Example, Prediction
from deeplo.core.sampling import in_chunks
from deeplo.core.task import Predict

if TYPE_CHECKING:
    from deeplo.runner.workers.process import WorkerProcess

CHUNK_WORDS = 5000
SECONDS_ALONE = 0.5  # of the model's time, before workers are worth their start
_LEAST_SHARE = 0.15  # of the time, which is otherwise spent on reading and writing
_HALF_DONE = 0.75  # of the time that a chunk takes here, since a worker also unpickles and pickles it
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # more than a chunk has, so that most are freed before any collection
_MEMORY_SHARE = 0.5  # of what is free, for all workers together


@dataclass
class _Chunk:
    examples: Sequence[Example]
    predictions: list[Prediction] | None = None
    began: float = 0.0  # when it was sent to a worker


class ParallelPredictor:
    """Gives chunks of examples to idle workers, and predicts a chunk here when none is idle.

    `reload` is a picklable function that gives a worker its own `predict`. There are at most `processes`, this one
    included, and by default one a core. They start only if the model turns out to take much of the time.
    Each has one thread and the chunks are fixed, so the result is the same however many there are. A model that
    `keeps_threads` gets no workers. Leaving the `with` block ends the workers.
    """

    def __init__(
        self, predict: Predict, reload: Callable[[], Predict], processes: int | None = None, keeps_threads: bool = False
    ) -> None:
        self._predict, self._reload, self._processes = predict, reload, processes
        self._workers: dict[WorkerProcess, _Chunk | None] = {}  # each with the chunk that it is busy with
        self._keeps_threads = keeps_threads
        self._has_decided = keeps_threads or processes == 1
        self._seconds = self._last_seconds = 0.0
        self._limits = ExitStack()
        self._began: float | None = None

    def __enter__(self) -> Self:
        self._limits.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        if self._keeps_threads:
            return self
        if torch := sys.modules.get("torch"):
            self._limits.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        self._limits.enter_context(threadpool_limits(1, "blas"))
        return self

    def __exit__(self, *details: object) -> None:
        for worker in self._workers:
            worker.kill()
        self._limits.close()

    def __call__(self, examples: Iterable[Example]) -> Iterator[Prediction]:
        waiting: deque[_Chunk] = deque()
        for chunk in map(_Chunk, _growing_chunks(iter(examples))):
            waiting.append(chunk)
            if idle := self._idle_worker():
                self._send(idle, chunk)
            else:
                self._predict_here(chunk)
            while waiting and (waiting[0].predictions is not None or len(waiting) > 3 * len(self._workers) + 1):
                yield from self._finished(waiting.popleft())
        while waiting:
            yield from self._finished(waiting.popleft())

    def _idle_worker(self) -> "WorkerProcess | None":
        """Wait for a worker that is over half done, which is quicker than predicting the chunk here."""
        self._collect()
        busy = [chunk for chunk in self._workers.values() if chunk and chunk.examples]
        if busy and None not in self._workers.values():
            oldest = min(busy, key=lambda chunk: chunk.began)
            if time.monotonic() - oldest.began > self._last_seconds * _HALF_DONE:
                self._collect(oldest, self._last_seconds * _HALF_DONE)
        return next((worker for worker, chunk in self._workers.items() if chunk is None), None)

    def _predict_here(self, chunk: _Chunk) -> None:
        began = time.monotonic()
        chunk.predictions = list(self._predict(chunk.examples))
        if self._began is None:  # the first chunk also pays for loading
            self._began = time.monotonic()
            return
        self._last_seconds = time.monotonic() - began
        self._seconds += self._last_seconds
        if not self._has_decided and self._seconds >= SECONDS_ALONE:
            self._has_decided = True
            is_bottleneck = self._seconds > _LEAST_SHARE * (time.monotonic() - self._began)
            if self._processes or is_bottleneck:
                self._start_workers()

    def _start_workers(self) -> None:
        import psutil

        from deeplo.runner.workers import devices
        from deeplo.runner.workers.process import WorkerProcess

        room = int(_MEMORY_SHARE * psutil.virtual_memory().available / psutil.Process().memory_info().rss)
        count = self._processes or min(devices.cores(), room + 1)
        for _ in range(count - 1):
            self._send(WorkerProcess(devices.thread_limits(count, 1)), _Chunk(()))  # it is busy until it has loaded

    def _send(self, worker: "WorkerProcess", chunk: _Chunk) -> None:
        self._workers[worker], chunk.began = chunk, time.monotonic()
        worker.start(functools.partial(_predict_there, self._reload, chunk.examples))

    def _collect(self, awaited: _Chunk | None = None, seconds: float = 0.05) -> None:
        """Take the answers that have come. A worker that fails is dropped, so that its error arises here instead."""
        for worker, chunk in list(self._workers.items()):
            from deeplo.runner.workers.process import Returned

            try:
                answer = chunk and worker.receive(seconds if chunk is awaited else 0)
            except InputError as error:
                answer = error
            if chunk and isinstance(answer, Returned):
                chunk.predictions, self._workers[worker] = answer.value, None
            elif answer is not None:
                del self._workers[worker]
                worker.kill()

    def _finished(self, chunk: _Chunk) -> list[Prediction]:
        while any(chunk is busy for busy in self._workers.values()):
            self._collect(chunk)
        return list(self._predict(chunk.examples)) if chunk.predictions is None else chunk.predictions


def _growing_chunks(examples: Iterator[Example]) -> Iterator[list[Example]]:
    """The first chunks are small, so that a slow model soon shows its pace."""
    for divisor in (16, 8, 4, 2):
        yield from islice(in_chunks(examples, CHUNK_WORDS // divisor), 1)
    yield from in_chunks(examples, CHUNK_WORDS)


_loaded: list[Predict] = []


def _predict_there(reload: Callable[[], Predict], examples: Sequence[Example], send: Any) -> list[Prediction]:
    if not _loaded:
        _loaded.append(reload())
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        gc.freeze()  # so that the collection after each chunk does not pass over the modules and the model
    return list(_loaded[0](examples)) if examples else []
