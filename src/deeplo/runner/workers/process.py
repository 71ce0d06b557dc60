"""A child process that makes calls for the command, and never outlives it.

It is started by loky, which unlike multiprocessing's spawn does not import `__main__` again, so notebooks and unguarded
scripts work. This module imports little, so that the child is soon ready.
"""

import gc
import multiprocessing.resource_tracker
import multiprocessing.util
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import loky.backend.resource_tracker
import psutil

from deeplo.core.errors import InputError

on_parent_death: list[Callable[[], None]] = []
"""What a child does first when it finds that the command has been killed."""
_ONE_START_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Returned:
    value: Any


@dataclass(frozen=True)
class Died:
    """The process ended during a call, or the call raised an exception other than `InputError`."""

    reason: str


class WorkerProcess:
    """A child process, started at once. It gets the variables in `environment` unless the user has set them."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.connection, theirs = multiprocessing.Pipe()
        lifeline, self._lifeline = multiprocessing.Pipe(duplex=False)
        self._process = loky.backend.get_context("loky").Process(
            target=_serve, args=(theirs, lifeline), env={**environment, **os.environ}
        )
        with theirs, lifeline, _ONE_START_AT_A_TIME, _shielded():
            self._process.start()
        # On exit, multiprocessing waits for every child. This runs first, and ends one that was never killed.
        multiprocessing.util.Finalize(self, self._lifeline.close, exitpriority=0)

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def start(self, call: Callable[[Callable[[Any], None]], Any]) -> None:
        """Begin a picklable call. Its one argument is a function that sends messages to `receive`."""
        with suppress(OSError):  # `receive` will find the process dead
            self.connection.send((sys.path, pickle.dumps(call)))  # the path may have gained a folder of plug-ins

    def receive(self, seconds: float = 0) -> Any:
        """Return the call's next message, `Returned` or `Died`, or None if there is none yet. Raise its InputError."""
        was_alive = self.is_alive
        try:
            if self.connection.poll(seconds):
                if isinstance(message := self.connection.recv(), InputError):
                    raise message
                return message
            if was_alive:
                return None
        except (EOFError, OSError):
            self._process.join(1)
        return Died(f"The process ended with status {self._process.exitcode}.\n")

    def kill(self) -> None:
        """End it at once, whatever library call it is in, with all the processes that it has started."""
        with self.connection, self._lifeline:
            _kill_tree(self._process.pid, self.is_alive)
            self._process.join()


@contextmanager
def _shielded() -> Iterator[None]:
    """Keep a starting child from importing the user's files, such as a `tokenize.py`, and from seeing Ctrl-C."""
    is_added = "PYTHONSAFEPATH" not in os.environ
    os.environ.setdefault("PYTHONSAFEPATH", "1")
    try:
        if sys.platform != "win32":
            for tracker in (multiprocessing.resource_tracker, loky.backend.resource_tracker):
                tracker.ensure_running()  # loky would start these later, and that unblocks signals
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        yield
    finally:
        if is_added:
            del os.environ["PYTHONSAFEPATH"]
        if sys.platform != "win32":
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])


def _serve(connection: Any, lifeline: Any) -> None:
    """Make each call that arrives. Ctrl-C and the terminal are left to the command."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.setsid()
    os.environ.pop("PYTHONSAFEPATH", None)
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: PTH123, SIM115
    for descriptor in (1, 2):
        os.dup2(sys.stdout.fileno(), descriptor)
    threading.Thread(target=_end_with_the_command, args=[lifeline], daemon=True).start()
    while True:
        import_path, call = connection.recv()
        sys.path += [folder for folder in import_path if folder not in sys.path]
        try:
            connection.send(Returned(pickle.loads(call)(connection.send)))
        except Exception as error:
            connection.send(error if isinstance(error, InputError) else Died(traceback.format_exc()))
        gc.collect()


def _end_with_the_command(lifeline: Any) -> None:
    """Wait on a pipe that carries nothing. The operating system closes it when the command dies, in whichever way."""
    try:
        with suppress(EOFError, OSError):
            lifeline.recv()
        for act in on_parent_death:
            act()
    finally:
        _kill_tree(os.getpid(), is_alive=True)


def _kill_tree(pid: int, is_alive: bool) -> None:
    """Kill a process and its descendants, except resource trackers, which free its shared memory and then end."""
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True) if is_alive else ():
            with suppress(psutil.Error):
                if "resource_tracker" not in " ".join(child.cmdline()):
                    child.kill()
    with suppress(psutil.Error, ProcessLookupError, PermissionError):
        if is_alive:
            psutil.Process(pid).kill()
        elif sys.platform != "win32":  # the children of a process that has crashed can be found only by its group
            os.kill(-pid, signal.SIGTERM)
