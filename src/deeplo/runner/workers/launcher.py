"""Runs a sweep through a Hydra launcher, such as Slurm's, whose workers cannot be reached by a pipe.

The workers share a folder, in which they claim runs and write messages. The launcher blocks until they have all ended,
so it runs in a child process while the command reads the messages.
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
from deeplo.runner.workers.worker import FitRequest, run_request
from deeplo.store.runs import Store

Message = dict[str, Any]

_POLL_SECONDS = 0.05
_SECONDS_BETWEEN_QUEUE_CHECKS = 10


def launch(requests: Sequence[FitRequest], store: Store, plan: Plan, receive: Callable[[Message], bool]) -> str:
    """Pass on workers' messages until they have ended or `receive` returns true. Return their logs' ends.

    A message has a run's `key`, and either `progress` or `result`, or neither if the run has just been taken.
    """
    shared_dir = Path(tempfile.mkdtemp(prefix="launcher-", dir=store.work))
    task = _Task(requests, store, shared_dir, list(sys.path))
    launcher, offsets, ended, is_done = process.WorkerProcess({}), dict[Path, int](), None, False
    try:
        launcher.start(partial(_launch, task, plan.options.workers, plan.launcher_overrides, plan.config_dirs))
        while ended is None and not is_done:
            ended = launcher.receive(_POLL_SECONDS)
            is_done = any(map(receive, _read_messages(shared_dir, offsets)))
    finally:
        launcher.kill()
        any(map(receive, _read_messages(shared_dir, offsets)))
        logs = slurm.log_tails(shared_dir)
        _clear(shared_dir)
    return logs + (ended.reason if isinstance(ended, process.Died) else "")


def _read_messages(shared_dir: Path, offsets: dict[Path, int]) -> Iterator[Message]:
    for path in shared_dir.glob("*.messages"):
        with path.open("rb") as file:
            file.seek(offsets.setdefault(path, 0))
            lines = [line for line in file if line.endswith(b"\n")]
        for line in lines:
            offsets[path] += len(line)
            yield json.loads(line)


def _clear(shared_dir: Path) -> None:
    slurm.cancel(shared_dir)
    shutil.rmtree(shared_dir, ignore_errors=True)


@dataclass(frozen=True)
class _Task:
    """The function that Hydra calls in each of its jobs. It takes runs until none is left."""

    requests: Sequence[FitRequest]
    store: Store
    shared_dir: Path
    import_path: Sequence[str]

    def __call__(self, config: object) -> None:
        from hydra.core.hydra_config import HydraConfig

        sys.path += [folder for folder in self.import_path if folder not in sys.path]
        number = HydraConfig.get().job.num
        _die_at_the_time_limit()
        try:
            with filelock.FileLock(self.shared_dir / f"{number}.alive"):
                outbox = self.shared_dir / f"{secrets.token_hex(6)}.messages"
                held_elsewhere = [run for run in self._taken(number) if not self._attempt(run, number, outbox, False)]
                for request in held_elsewhere:
                    self._attempt(request, number, outbox, waits=True)
        except OSError as error:
            raise InputError.from_system(error, self.store.root) from None

    def _taken(self, number: int) -> Iterator[FitRequest]:
        """Claim and yield requests. A requeued worker keeps its number, and first finds the run that it had begun."""
        latest = self.shared_dir / f"{number}.latest"
        unfinished = latest.read_text() if latest.exists() else None
        (taken := self.shared_dir / "taken").mkdir(exist_ok=True)  # apart, since the command keeps listing its parent
        for request in self.requests:
            try:
                (taken / request.job.key).touch(exist_ok=False)
            except FileExistsError:
                if request.job.key != unfinished:
                    continue
            latest.write_text(request.job.key)
            yield request
        latest.unlink(missing_ok=True)

    def _attempt(self, request: FitRequest, number: int, outbox: Path, waits: bool) -> bool:
        def post(**fields: Any) -> None:
            with outbox.open("a", encoding="utf-8") as file:
                file.write(json.dumps({"key": request.job.key} | fields) + "\n")

        post()
        if result := run_request(request, self.store, number, lambda step: post(progress=asdict(step)), waits):
            post(result=result)
        gc.collect()
        return result is not None


def _die_at_the_time_limit() -> None:
    """Exit after submitit has handled Slurm's time warning, or its exception would look like a failed run."""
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
    process.on_parent_death.append(partial(_clear, task.shared_dir))
    configs = Configs(folders)
    # Launchers compose the config again for each worker, and a path would not survive Hydra's grammar.
    os.environ["DEEPLO_SHARED_DIR"] = str(task.shared_dir)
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
        slurm.check(Path(settings.submitit_folder), task.shared_dir, needs_slurm="partition" in settings)
    launcher = Plugins.instance().instantiate_launcher(HydraContext(configs.loader, Callbacks(config)), task, config)
    threading.Thread(target=_end_with_the_queue, args=[task.shared_dir], daemon=True).start()
    try:
        for outcome in launcher.launch([[]] * count, initial_job_idx=0):
            outcome.return_value  # noqa: B018  (raises what the worker raised)
    finally:  # on a cluster the others outlive a worker's death, and may finish the list
        for path in task.shared_dir.glob("*.alive"):
            with filelock.FileLock(path):
                pass


def _end_with_the_queue(shared_dir: Path) -> None:
    """Exit once the jobs have left the queue. The last sleep lets submitit report why a job failed."""
    has_ended = False
    while not has_ended:
        has_ended = slurm.have_ended(shared_dir)
        time.sleep(_SECONDS_BETWEEN_QUEUE_CHECKS)
    os._exit(1)
