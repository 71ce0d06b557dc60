"""The process that starts a command's workers, through Hydra's launcher.

It leads a process group of its own. The command can thus stop every worker at once, whatever library call it is in,
and outlives a worker's crash. If the command is killed, this process sees its input close, and ends the group.
"""

import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import filelock

from deeplo.data.errors import InputError
from deeplo.data.libraries import require_library
from deeplo.study import slurm
from deeplo.study.worker import ALIVE, Worker

_ERROR_MARK = "deeplo error: "
_SECONDS_BETWEEN_QUEUE_CHECKS = 10


@dataclass(frozen=True)
class Order:
    worker: Worker
    workers: int | None
    hydra_overrides: Sequence[str]
    config_dirs: Sequence[Path]


class Launch:
    """The command's handle on the launcher's process. Leaving the `with` block ends all that it started."""

    def __init__(self, order: Order) -> None:
        self._output: deque[str] = deque(maxlen=40)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import main; main()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self._reader = threading.Thread(target=self._read_output, daemon=True)
        self._reader.start()
        assert self._process.stdin is not None
        with suppress(BrokenPipeError):
            pickle.dump(order, self._process.stdin)
            self._process.stdin.flush()

    def __enter__(self) -> "Launch":
        return self

    def __exit__(self, *details: object) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGTERM)
        if not self.wait(seconds=1):  # a handler cannot run during a long call into C
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        self._reader.join(timeout=1)
        assert self._process.stdin is not None
        with suppress(BrokenPipeError):
            self._process.stdin.close()

    def wait(self, seconds: float) -> bool:
        """Whether it has ended."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        return self._process.returncode is not None

    def error(self) -> InputError | None:
        """What it stopped for, if that is the user's to put right."""
        for line in self._output:
            if line.startswith(_ERROR_MARK):
                return InputError(**json.loads(line.removeprefix(_ERROR_MARK)))
        return None

    def last_words(self) -> str:
        return f"{''.join(self._output)}The launcher ended with status {self._process.returncode}.\n"

    def _read_output(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as output:
            for line in output:
                self._output.append(line.decode(errors="replace"))


def main() -> None:
    order: Order = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_the_command, args=[order.worker.board], daemon=True).start()
    try:
        if order.hydra_overrides or min(order.workers or sys.maxsize, len(order.worker.jobs)) > 1:
            _launch_with_hydra(order)
        else:
            order.worker()
    except InputError as error:
        print(f"\n{_ERROR_MARK}{json.dumps(error.as_json())}")
    sys.stdout.flush()
    os._exit(0)  # all is on disk, and unloading torch would take a second


def _end_with_the_command(board: Path) -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    clear_board(board)
    os.killpg(0, signal.SIGKILL)


def _end_with_the_queue(board: Path) -> None:
    """The last wait leaves submitit the time to report why a job failed."""
    has_ended = False
    while not has_ended:
        has_ended = slurm.have_ended(board)
        time.sleep(_SECONDS_BETWEEN_QUEUE_CHECKS)
    os._exit(1)


def _launch_with_hydra(order: Order) -> None:
    import joblib
    from hydra._internal.callbacks import Callbacks
    from hydra.core.hydra_config import HydraConfig
    from hydra.core.plugins import Plugins
    from hydra.types import HydraContext

    from deeplo.study.config import Configs

    if any("launcher=submitit" in override for override in order.hydra_overrides):
        require_library("submitit")
    configs = Configs(order.config_dirs)
    # Launchers compose the config again for each worker, and a path would not survive Hydra's grammar.
    os.environ["DEEPLO_BOARD"] = str(order.worker.board)
    config = configs.load("launch", order.hydra_overrides)
    settings = config.hydra.launcher
    if config.hydra.runtime.choices["hydra/launcher"] == "basic":
        count = 1
    elif "n_jobs" in settings:
        count = settings.n_jobs = min(order.workers or joblib.effective_n_jobs(settings.n_jobs), len(order.worker.jobs))
    else:
        count = min(order.workers or joblib.cpu_count(), len(order.worker.jobs))
    HydraConfig.instance().set_config(config)
    if "submitit_folder" in settings:
        slurm.check(Path(settings.submitit_folder), order.worker.board, needs_slurm="partition" in settings)
    context = HydraContext(configs.loader, Callbacks(config))
    launcher = Plugins.instance().instantiate_launcher(context, order.worker, config)
    threading.Thread(target=_end_with_the_queue, args=[order.worker.board], daemon=True).start()
    try:
        for outcome in launcher.launch([[]] * count, initial_job_idx=0):
            outcome.return_value  # noqa: B018  (raises what the worker raised)
    finally:  # on a cluster the others outlive a worker's death, and may finish the list
        for path in order.worker.board.glob(f"*{ALIVE}"):
            with filelock.FileLock(path):
                pass


def clear_board(board: Path) -> None:
    slurm.cancel(board)
    shutil.rmtree(board, ignore_errors=True)
