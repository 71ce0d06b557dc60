"""A long-lived worker: it takes runs from a shared list until none is left, so imports are paid for once."""

import gc
import importlib
import json
import os
import secrets
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any, TextIO

import filelock
import yaml

from deeplo.data.errors import FULL_DISK, InputError
from deeplo.data.events import Progress
from deeplo.data.files import write_json
from deeplo.study.build import with_paths
from deeplo.study.devices import use_one_gpu
from deeplo.study.job import Job
from deeplo.study.run import Run
from deeplo.study.store import CONFIG, LOG, RESULT, Result, Store

ALIVE = ".alive"
"""The ending of the file on the board that each worker holds a lock on."""
DIED = "The run's process died, perhaps for lack of memory, or at a time limit."
_SECONDS_BETWEEN_PROGRESS = 0.25


@dataclass(frozen=True)
class Worker:
    """Hydra's launcher calls several copies. They share `board`, a folder in which they take runs and post news."""

    jobs: Sequence[Job]
    store: Store
    board: Path
    saves_models: bool
    import_path: Sequence[str]

    def __call__(self, config: object = None) -> None:
        sys.path += [folder for folder in self.import_path if folder not in sys.path]
        number = 0 if config is None else _launched_as()
        use_one_gpu(number)
        _die_on_signals()
        gc.freeze()  # so that the collection after each run passes over neither the modules nor the list of jobs
        try:
            with (
                filelock.FileLock(self.board / f"{number}{ALIVE}"),
                (self.board / f"{secrets.token_hex(6)}.news").open("a", encoding="utf-8", buffering=1) as news,
            ):
                held_elsewhere = [job for job in self._taken_jobs(number) if not self._attempt(job, news, wait=False)]
                for job in held_elsewhere:
                    self._attempt(job, news, wait=True)
        except OSError as error:
            raise InputError.from_system(error, self.store.root) from None

    def _taken_jobs(self, number: int) -> Iterator[Job]:
        """A worker that a cluster has requeued comes back with its number, and takes up the run that it was at."""
        latest = self.board / f"{number}.latest"
        unfinished = latest.read_text() if latest.exists() else None
        (taken := self.board / "taken").mkdir(exist_ok=True)  # apart, since the command keeps listing the board
        for job in self.jobs:
            try:
                os.close(os.open(taken / job.key, os.O_CREAT | os.O_EXCL | os.O_WRONLY))
            except FileExistsError:
                if job.key != unfinished:
                    continue
            latest.write_text(job.key)
            yield job
        latest.unlink(missing_ok=True)

    def _attempt(self, job: Job, news: TextIO, wait: bool) -> bool:
        with self.store.claim(job.key, wait) as folder:
            if folder is None:
                return False
            state = "found"
            if self.store.finished(job.key, self.saves_models) is None:
                _post(news, job, "started")
                state = publish(self.store, job, folder, self._run(job, folder, news))
        _post(news, job, state)
        gc.collect()
        return True

    def _run(self, job: Job, folder: Path, news: TextIO) -> Result:
        last_shown = 0.0

        def show(progress: Progress) -> None:
            nonlocal last_shown
            if time.monotonic() - last_shown > _SECONDS_BETWEEN_PROGRESS:
                last_shown = time.monotonic()
                _post(news, job, "progress", stage=progress.stage, done=progress.done, total=progress.total)

        return logged(job, folder, lambda: Run(job, show).execute(folder, self.saves_models))


def _launched_as() -> int:
    """A lone worker is called directly, and is spared importing Hydra."""
    from hydra.core.hydra_config import HydraConfig

    return HydraConfig.get().job.num


def logged(job: Job, folder: Path, execute: Callable[[], Result]) -> Result:
    """What `execute` returns, or else a failed result. All that it prints goes to the run's log."""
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


def publish(store: Store, job: Job, folder: Path, result: Result) -> str:
    """Put a claimed run in the store, done or failed, and return which."""
    config = with_paths(job.setup.config, _path_text) | {"seed": job.seed}
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    (folder / CONFIG).write_text(yaml.dump(config, None, dumper, allow_unicode=True, sort_keys=False), "utf-8")
    write_json(folder / RESULT, result, indent=1)
    (store.publish if result["status"] == "done" else store.publish_failure)(job.key, folder)
    return result["status"]


def _path_text(path: Path) -> str:
    """As the command gave it, but that YAML cannot hold the bytes of a file name that is not UTF-8."""
    return str(path).encode(errors="backslashreplace").decode()


def _die_on_signals() -> None:
    """Lightning and submitit would raise exceptions, which would pass for a failed run.

    Lightning keeps a handler that it finds. Submitit's for SIGUSR2, a cluster's warning, may first requeue the job.
    """
    if threading.current_thread() is not threading.main_thread():
        return
    requeue = signal.getsignal(signal.SIGUSR2)

    def die(number: int, frame: FrameType | None) -> None:
        try:
            if number == signal.SIGUSR2 and callable(requeue):
                requeue(number, frame)
        finally:
            os._exit(128 + number)

    for number in (signal.SIGTERM, signal.SIGUSR2):
        signal.signal(number, die)


def _import_once(libraries: Sequence[str]) -> None:
    """Before a run's clock starts. Freezing what they made keeps the collection after each run short."""
    for library in libraries:
        if library not in sys.modules:
            importlib.import_module(library)
            gc.freeze()


@contextmanager
def _logging_to(path: Path) -> Iterator[None]:
    with path.open("w", encoding="utf-8", errors="backslashreplace") as log, redirect_stdout(log), redirect_stderr(log):
        yield


def _post(news: TextIO, job: Job, state: str, **fields: Any) -> None:
    news.write(json.dumps({"key": job.key, "state": state} | fields) + "\n")
