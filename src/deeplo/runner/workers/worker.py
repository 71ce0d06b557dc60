"""What a worker does with one request: claim the run, execute it with its output logged, and publish it."""

import faulthandler
import functools
import gc
import importlib
import math
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import yaml

from deeplo.config.build import with_paths
from deeplo.core.errors import FULL_DISK, InputError
from deeplo.core.events import Progress
from deeplo.core.system.files import write_json
from deeplo.core.system.garbage import lasting_objects
from deeplo.runner.job import Job
from deeplo.runner.run import Run
from deeplo.runner.workers.devices import use_one_gpu
from deeplo.store.runs import CONFIG, LOG, RESULT, Result, Store

Show = Callable[[Progress], None]

DIED = "The run's process died, perhaps for lack of memory, or at a time limit."
_SECONDS_BETWEEN_PROGRESS = 0.25


class FitRequest(Protocol):
    @property
    def job(self) -> Job: ...

    @property
    def saves_model(self) -> bool: ...

    def execute(self, folder: Path, show: Show) -> Result: ...


@dataclass(frozen=True)
class RunRequest:
    """One run of a sweep."""

    job: Job
    saves_model: bool

    def execute(self, folder: Path, show: Show) -> Result:
        return Run(self.job, show).execute(folder, self.saves_model)


class _OutOfTime(BaseException):
    """Stops a learner when it reports progress, so that its worker lives on and keeps its imports."""


def run_request(
    request: FitRequest, store: Store, worker: int, send: Show, waits: bool, deadline: float = math.inf
) -> Result | None:
    """Return the stored result, or None if the deadline passed, or another process has the run and `waits` is false."""
    _prepare(worker)
    job, last_sent = request.job, -math.inf

    def show(progress: Progress) -> None:
        nonlocal last_sent
        if (now := time.monotonic()) > deadline:
            raise _OutOfTime
        if now - last_sent > _SECONDS_BETWEEN_PROGRESS:
            last_sent = now
            send(progress)

    try:
        with store.claim(job.key, waits) as folder:
            if folder is None:
                return None
            if found := store.finished(job.key, request.saves_model):
                return found | {"cached": True}
            return publish(store, job, folder, _logged(job, folder, lambda: request.execute(folder, show)))
    except _OutOfTime:
        return None
    except OSError as error:
        raise InputError.from_system(error, store.root) from None


def publish(store: Store, job: Job, folder: Path, result: Result) -> Result:
    """Put a claimed run in the store, done or failed, and return the result as it is stored."""
    config = with_paths(job.setup.config, _path_text) | {"seed": job.seed}
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    (folder / CONFIG).write_text(yaml.dump(config, None, dumper, allow_unicode=True, sort_keys=False), "utf-8")
    write_json(folder / RESULT, result, indent=1)
    return (store.publish if result["status"] == "done" else store.publish_failure)(job.key, folder) | {"cached": False}


@functools.cache
def _prepare(worker: int) -> None:
    """Set the process up once. Without a SIGTERM handler, Lightning's exception would pass for a failed run."""
    use_one_gpu(worker)
    signal.signal(signal.SIGTERM, lambda number, frame: os._exit(128 + number))
    faulthandler.enable(2)
    gc.freeze()  # so that the collection after each run does not pass over the modules


def _logged(job: Job, folder: Path, execute: Callable[[], Result]) -> Result:
    """Return what `execute` returns, or a failed result if it raises. All that it prints goes to the run's log."""
    with _logging_to(folder / LOG):
        print(time.strftime("%Y-%m-%d %H:%M:%S"), *job.overrides)
        try:
            _import_once(job.setup.libraries)
            return execute()
        except (Exception, SystemExit) as error:
            if isinstance(error, OSError) and error.errno in FULL_DISK:
                raise
            traceback.print_exc()
            if isinstance(error, InputError):
                return job.result("failed", error=str(error), input_error=error.as_json())
            return job.result("failed", error=f"{type(error).__name__}: {error}")


def _path_text(path: Path) -> str:
    """Return the path as given, escaping any bytes that are not UTF-8, which YAML cannot hold."""
    return str(path).encode(errors="backslashreplace").decode()


def _import_once(libraries: Sequence[str]) -> None:
    """Import libraries before the run is timed, and freeze their objects to keep garbage collection short."""
    for library in libraries:
        if library not in sys.modules:
            with lasting_objects():
                importlib.import_module(library)


@contextmanager
def _logging_to(path: Path) -> Iterator[None]:
    """Send output to the log, including descriptor 2, where C libraries say why they crash."""
    with path.open("w", 1, "utf-8", "backslashreplace") as log, redirect_stdout(log), redirect_stderr(log):
        usual = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(usual, 2)
            os.close(usual)
