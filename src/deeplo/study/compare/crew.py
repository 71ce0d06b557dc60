"""Worker processes that take one order at a time, and can be made to give one up.

A sweep's workers share a list that is known beforehand. Here each result decides what comes next.
"""

import gc
import itertools
import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait

from deeplo.data.errors import InputError
from deeplo.data.events import Progress
from deeplo.study.compare.runs import FoldOrder, RefitOrder
from deeplo.study.devices import use_one_gpu
from deeplo.study.store import Result, Store
from deeplo.study.worker import DIED, logged, publish

Order = FoldOrder | RefitOrder

_GRACE_SECONDS = 2
_TICK_SECONDS = 0.25
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass
class _Member:
    process: "subprocess.Popen[bytes]"
    connection: Connection
    order: Order | None = None
    deadline: float = math.inf
    libraries: frozenset[str] = frozenset()


class Crew:
    """Leaving the `with` block ends every worker. So does the death of this process, which closes their input."""

    def __init__(self, store: Store, size: int | None) -> None:
        import joblib

        self.store = store
        self.size: int = size or joblib.cpu_count()
        self._members: list[_Member] = []
        self._numbers = itertools.count()

    def __enter__(self) -> "Crew":
        self._hire()  # it starts up while the field is worked out
        return self

    def __exit__(self, *details: object) -> None:
        for member in list(self._members):
            self._dismiss(member)

    @property
    def under_way(self) -> list[Order]:
        return [member.order for member in self._members if member.order is not None]

    @property
    def has_room(self) -> bool:
        return len(self.under_way) < self.size

    def start(self, order: Order, seconds: float = math.inf) -> None:
        """Give the order to the idle worker that has imported most of what it needs."""
        libraries = frozenset(order.job.setup.libraries)
        idle = [member for member in self._members if member.order is None]
        member = max(idle, key=lambda each: len(each.libraries & libraries)) if idle else self._hire()
        member.order, member.deadline = order, time.monotonic() + seconds
        member.libraries |= libraries
        with suppress(OSError):  # `finished` will find it dead
            member.connection.send((order, self.store, member.deadline))

    def finished(self) -> Iterator[tuple[Order, Result | None]]:
        """The orders that end within a moment, each with its result; None if its time ran out."""
        busy = [(member, member.order) for member in self._members if member.order is not None]
        ready = wait([member.connection for member, _ in busy], _TICK_SECONDS if busy else 0)
        for member, order in busy:
            if member.connection in ready:
                yield order, self._reply(member, order)
            elif time.monotonic() > member.deadline + _GRACE_SECONDS:
                self._dismiss(member)
                yield order, None

    def drop_orders(self) -> None:
        for member in [member for member in self._members if member.order is not None]:
            self._dismiss(member)

    def _reply(self, member: _Member, order: Order) -> Result | None:
        try:
            reply = member.connection.recv()
        except (EOFError, OSError):
            self._dismiss(member)
            return order.job.result("failed", error=DIED, path=None, cached=False)
        member.order = None
        if isinstance(reply, OSError):
            raise InputError.from_system(reply, self.store.root)
        return reply

    def _hire(self) -> _Member:
        ours, theirs = Pipe()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({theirs.fileno()})"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=_ONE_THREAD | os.environ,
                start_new_session=True,
            )
        self._members.append(member := _Member(process, ours))
        ours.send((sys.path, next(self._numbers)))
        return member

    def _dismiss(self, member: _Member) -> None:
        self._members.remove(member)
        with member.connection, member.process, suppress(ProcessLookupError, PermissionError):
            os.killpg(member.process.pid, signal.SIGKILL)


class _OutOfTime(BaseException):
    pass


def serve(descriptor: int) -> None:
    threading.Thread(target=_end_with_the_command, daemon=True).start()
    connection = Connection(descriptor)
    import_path, number = connection.recv()
    use_one_gpu(number)
    sys.path += [folder for folder in import_path if folder not in sys.path]
    while True:
        order, store, deadline = connection.recv()
        try:
            connection.send(_carry_out(order, store, deadline))
        except _OutOfTime:
            connection.send(None)
        except OSError as error:
            connection.send(error)
        gc.collect()


def _end_with_the_command() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)


def _carry_out(order: Order, store: Store, deadline: float) -> Result | None:
    def show(progress: Progress) -> None:
        """A learner that reports progress gives up by itself, and the worker keeps what it has imported."""
        if time.monotonic() > deadline:
            raise _OutOfTime

    job = order.job
    with store.claim(job.key, wait=True) as folder:
        assert folder is not None
        if found := store.finished(job.key, with_model=isinstance(order, RefitOrder)):
            return found | {"cached": True}
        state = publish(store, job, folder, logged(job, folder, lambda: order.execute(folder, show)))
        result = store.finished(job.key) if state == "done" else store.failure(job.key)
    return result and result | {"cached": False}
