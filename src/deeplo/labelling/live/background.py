"""Slow work that a child process does, so that nobody waits for it."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from deeplo.core.errors import InputError
from deeplo.runner.workers.devices import thread_limits
from deeplo.runner.workers.process import Died, Returned, WorkerProcess

T = TypeVar("T")
Call = Callable[[Callable[[Any], None]], T]

_POLL_SECONDS = 0.2


class Background(Generic[T]):
    """Keeps `result` up to date. Requests that come during a call are served together by the next one.

    `prepare` returns a picklable call for the present state, or None if there is nothing to compute yet. `problem`
    says why the last call failed.
    """

    def __init__(self, prepare: Callable[[], Call[T] | None]) -> None:
        self.result: T | None = None
        self.problem: str | None = None
        self._prepare = prepare
        self._wanted: Hashable = None
        self._done: Hashable = None
        self._process: WorkerProcess | None = None
        self._wake, self._is_closed = threading.Event(), False
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def is_busy(self) -> bool:
        return self._done != self._wanted

    def refresh(self, version: Hashable) -> None:
        """Ask for a result for this version of the state, and return at once."""
        if version != self._wanted:
            self._wanted = version
            self._wake.set()

    def close(self) -> None:
        self._is_closed = True
        self._wake.set()
        self._thread.join()

    def _serve(self) -> None:
        while self._wake.wait() and not self._is_closed:
            self._wake.clear()
            version = self._wanted
            try:
                call = self._prepare()
                self.result, self.problem = call and self._make(call), None
            except (InputError, OSError) as error:
                self.result, self.problem = None, str(error)
            self._done = version
            if self._is_closed:
                break
        if self._process is not None:
            self._process.kill()

    def _make(self, call: Call[T]) -> T | None:
        self._process = self._process or WorkerProcess(thread_limits(2, None))
        self._process.start(call)
        while not self._is_closed:
            if isinstance(message := self._process.receive(_POLL_SECONDS), Returned):
                return message.value
            if isinstance(message, Died):
                self._process.kill()
                self._process = None
                raise InputError(f"The model failed: {message.reason.strip().splitlines()[-1]}")
        return None
