"""Carrying out a plan: reuse what is finished, have workers do the rest, and follow them."""

import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from deeplo.data.errors import InputError
from deeplo.data.events import Progress
from deeplo.study import slurm
from deeplo.study.job import Job
from deeplo.study.launcher import Launch, Order, clear_board
from deeplo.study.plan import Plan
from deeplo.study.store import LOG, Result, Store
from deeplo.study.worker import DIED, Worker, publish

_POLL_SECONDS = 0.05
_TRIES_ON_A_CLUSTER = 3


class Observer(Protocol):
    def started(self, job: Job) -> None: ...

    def progressed(self, job: Job, progress: Progress) -> None: ...

    def finished(self, job: Job, result: Result) -> None: ...


class Sweep:
    """A single run is a sweep of one. Jobs with the same key, such as a CRF under two trainers, run once."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.store = Store(plan.options.out)
        self._results: dict[str, Result] = {}
        self._cut_off: Counter[str] = Counter()
        stored, any_code = self.store.keys_by_id(), plan.options.reuse == "any"
        for job in plan.jobs:
            if result := self.store.reusable(job.key, stored.get(job.id, []), any_code, plan.saves_models):
                self._results[job.key] = result

    def pending(self) -> list[Job]:
        return list({job.key: job for job in self.plan.jobs if job.key not in self._results}.values())

    def results(self) -> list[Result]:
        """A result for each job of the plan, with `path`, `cached`, and the `axes` and `overrides` of this command."""
        planned = {"path": None, "cached": False}
        return [
            (self._results.get(job.key) or job.result("planned") | planned)
            | {"overrides": list(job.overrides), "axes": dict(job.axes)}
            for job in self.plan.jobs
        ]

    def run(self, observer: Observer) -> None:
        """A run that is cut off, as by a cluster's time limit, is taken up again.

        If that happens twice it is tried alone, so that it fails only if it is what kills its worker.
        """
        while pending := self.pending():
            for job in self._launch(pending, observer):
                if self._cut_off[job.key] > 1 and job.key not in self._results:
                    self._launch([job], observer)

    def _launch(self, jobs: Sequence[Job], observer: Observer) -> list[Job]:
        """Have workers do the jobs; return those that they began and did not end."""
        board = Path(tempfile.mkdtemp(prefix="board-", dir=self.store.work))
        worker = Worker(jobs, self.store, board, self.plan.saves_models, list(sys.path))
        order = Order(worker, self.plan.options.workers, self.plan.launcher_overrides, self.plan.config_dirs)
        follower = _Follower(board, {job.key: job for job in jobs})
        expected = len(self._results) + len(jobs)
        try:
            with Launch(order) as launch:
                # Workers that still wait in a cluster's queue are not waited for.
                while len(self._results) < expected and not launch.wait(_POLL_SECONDS):
                    self._take_news(follower, observer)
        finally:
            self._take_news(follower, observer)
            job_logs = slurm.last_words(board)
            clear_board(board)
        if error := launch.error():
            raise error
        unfinished = list({job.key: job for job in follower.started if job.key not in self._results}.values())
        last_words = job_logs + launch.last_words()
        if not unfinished and not any(job.key in self._results for job in jobs):
            raise InputError(f"The workers did not start. Check the launcher's settings.\n{last_words}")
        self._cut_off.update(job.key for job in unfinished)
        tries = _TRIES_ON_A_CLUSTER if any("submitit" in each for each in self.plan.launcher_overrides) else 1
        if unfinished and len(jobs) == 1 and self._cut_off[jobs[0].key] >= tries:
            self._record_crash(jobs[0], last_words, observer)
        return unfinished

    def _take_news(self, follower: "_Follower", observer: Observer) -> None:
        for job, news in follower.news():
            if news["state"] == "started":
                observer.started(job)
            elif news["state"] == "progress":
                observer.progressed(job, Progress(news["stage"], news["done"], news["total"]))
            else:
                self._collect(job, news["state"], observer)

    def _collect(self, job: Job, state: str, observer: Observer) -> None:
        failure = self.store.failure(job.key) if state == "failed" else None
        # Another command on this store may just be replacing a failure with its own attempt.
        if (result := failure or self.store.finished(job.key, self.plan.saves_models)) is not None:
            self._results[job.key] = result | {"cached": state == "found"}
            observer.finished(job, result)

    def _record_crash(self, job: Job, last_words: str, observer: Observer) -> None:
        with self.store.claim(job.key, wait=True) as folder:
            assert folder is not None
            (folder / LOG).write_text(last_words, encoding="utf-8")
            publish(self.store, job, folder, job.result("failed", error=DIED))
        self._collect(job, "failed", observer)


class _Follower:
    """Reads what workers post on the board. Files serve where pipes cannot: on other machines of a cluster."""

    def __init__(self, board: Path, jobs: Mapping[str, Job]) -> None:
        self.board = board
        self.jobs = jobs
        self.started: list[Job] = []
        self._offsets: dict[Path, int] = {}

    def news(self) -> Iterator[tuple[Job, dict[str, Any]]]:
        for path in self.board.glob("*.news"):
            with path.open("rb") as file:
                file.seek(self._offsets.setdefault(path, 0))
                lines = [line for line in file if line.endswith(b"\n")]
            for line in lines:
                news = json.loads(line)
                if news["state"] == "started":
                    self.started.append(self.jobs[news["key"]])
                yield self.jobs[news["key"]], news
                self._offsets[path] += len(line)
