"""Sweeps through a Hydra launcher, such as Slurm's, whose workers no pipe can reach.

They share a folder, the board, in which they take runs and post news. The launcher itself blocks until they have all
ended, so it runs in a worker process while the command follows the board.
"""

import gc
import json
import os
import secrets
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import filelock

from deeplo.config.compose import Configs
from deeplo.core.errors import InputError
from deeplo.core.system.libraries import require_library
from deeplo.runner.plan import Plan
from deeplo.runner.workers import devices, process, slurm
from deeplo.runner.workers.worker import RunRequest, carry_out
from deeplo.store.runs import Store

News = dict[str, Any]

_POLL_SECONDS = 0.05
_SECONDS_BETWEEN_QUEUE_CHECKS = 10


def launch(requests: Sequence[RunRequest], store: Store, plan: Plan, receive: Callable[[News], bool]) -> str:
    """Pass on the workers' news until they have ended or `receive` returns true. Return the ends of their logs.

    News has a run's `key`, and either `progress` or `result`, or neither if the run has just been taken.
    """
    board = Path(tempfile.mkdtemp(prefix="board-", dir=store.work))
    task = _Task(requests, store, board, list(sys.path))
    launcher, offsets, ended, is_done = process.WorkerProcess({}), dict[Path, int](), None, False
    try:
        launcher.start(partial(_launch, task, plan.options.workers, plan.launcher_overrides, plan.config_dirs))
        while ended is None and not is_done:
            ended = launcher.receive(_POLL_SECONDS)
            is_done = any(map(receive, _read_news(board, offsets)))
    finally:
        launcher.kill()
        any(map(receive, _read_news(board, offsets)))
        logs = slurm.last_words(board)
        _clear(board)
    return logs + (ended.reason if isinstance(ended, process.Died) else "")


def _read_news(board: Path, offsets: dict[Path, int]) -> Iterator[News]:
    for path in board.glob("*.news"):
        with path.open("rb") as file:
            file.seek(offsets.setdefault(path, 0))
            lines = [line for line in file if line.endswith(b"\n")]
        for line in lines:
            offsets[path] += len(line)
            yield json.loads(line)


def _clear(board: Path) -> None:
    slurm.cancel(board)
    shutil.rmtree(board, ignore_errors=True)


@dataclass(frozen=True)
class _Task:
    """The function that Hydra calls in each of its jobs. It takes runs until none is left."""

    requests: Sequence[RunRequest]
    store: Store
    board: Path
    import_path: Sequence[str]

    def __call__(self, config: object) -> None:
        from hydra.core.hydra_config import HydraConfig

        sys.path += [folder for folder in self.import_path if folder not in sys.path]
        number = HydraConfig.get().job.num
        _die_at_the_time_limit()
        try:
            with filelock.FileLock(self.board / f"{number}.alive"):
                news = self.board / f"{secrets.token_hex(6)}.news"
                held_elsewhere = [each for each in self._taken(number) if not self._attempt(each, number, news, False)]
                for request in held_elsewhere:
                    self._attempt(request, number, news, waits=True)
        except OSError as error:
            raise InputError.from_system(error, self.store.root) from None

    def _taken(self, number: int) -> Iterator[RunRequest]:
        """A worker that a cluster has requeued comes back with its number, and takes up the run that it was at."""
        latest = self.board / f"{number}.latest"
        unfinished = latest.read_text() if latest.exists() else None
        (taken := self.board / "taken").mkdir(exist_ok=True)  # apart, since the command keeps listing the board
        for request in self.requests:
            try:
                (taken / request.job.key).touch(exist_ok=False)
            except FileExistsError:
                if request.job.key != unfinished:
                    continue
            latest.write_text(request.job.key)
            yield request
        latest.unlink(missing_ok=True)

    def _attempt(self, request: RunRequest, number: int, news: Path, waits: bool) -> bool:
        def post(**fields: Any) -> None:
            with news.open("a", encoding="utf-8") as file:
                file.write(json.dumps({"key": request.job.key} | fields) + "\n")

        post()
        if result := carry_out(request, self.store, number, lambda step: post(progress=asdict(step)), waits):
            post(result=result)
        gc.collect()
        return result is not None


def _die_at_the_time_limit() -> None:
    """Submitit's handler for Slurm's warning may requeue the job. Its exception would then pass for a failed run."""
    if sys.platform != "win32" and callable(requeue := signal.getsignal(signal.SIGUSR2)):

        def die(number: int, frame: Any) -> None:
            try:
                requeue(number, frame)
            finally:
                os._exit(128 + number)

        signal.signal(signal.SIGUSR2, die)


def _launch(task: _Task, workers: int | None, overrides: Sequence[str], folders: Sequence[Path], send: object) -> None:
    import joblib
    from hydra._internal.callbacks import Callbacks
    from hydra.core.hydra_config import HydraConfig
    from hydra.core.plugins import Plugins
    from hydra.types import HydraContext

    if any("launcher=submitit" in override for override in overrides):
        require_library("submitit")
    process.on_parent_death.append(partial(_clear, task.board))
    configs = Configs(folders)
    # Launchers compose the config again for each worker, and a path would not survive Hydra's grammar.
    os.environ["DEEPLO_BOARD"] = str(task.board)
    config = configs.load("launch", overrides)
    settings = config.hydra.launcher
    if config.hydra.runtime.choices["hydra/launcher"] == "basic":
        count = 1
    elif "n_jobs" in settings:
        count = settings.n_jobs = min(workers or joblib.effective_n_jobs(settings.n_jobs), len(task.requests))
    else:
        count = min(workers or devices.cores(), len(task.requests))
    HydraConfig.instance().set_config(config)
    if "submitit_folder" in settings:
        slurm.check(Path(settings.submitit_folder), task.board, needs_slurm="partition" in settings)
    launcher = Plugins.instance().instantiate_launcher(HydraContext(configs.loader, Callbacks(config)), task, config)
    threading.Thread(target=_end_with_the_queue, args=[task.board], daemon=True).start()
    try:
        for outcome in launcher.launch([[]] * count, initial_job_idx=0):
            outcome.return_value  # noqa: B018  (raises what the worker raised)
    finally:  # on a cluster the others outlive a worker's death, and may finish the list
        for path in task.board.glob("*.alive"):
            with filelock.FileLock(path):
                pass


def _end_with_the_queue(board: Path) -> None:
    """The last wait leaves submitit the time to report why a job failed."""
    has_ended = False
    while not has_ended:
        has_ended = slurm.have_ended(board)
        time.sleep(_SECONDS_BETWEEN_QUEUE_CHECKS)
    os._exit(1)
