"""Runs a plan: reuses finished runs, gives the rest to workers, and follows their progress."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from typing import Protocol

from deeplo.core.errors import InputError
from deeplo.core.events import Progress
from deeplo.runner.job import Job
from deeplo.runner.plan import Plan
from deeplo.runner.workers import devices
from deeplo.runner.workers.launcher import Message, launch
from deeplo.runner.workers.pool import WorkerPool
from deeplo.runner.workers.worker import DIED, FitRequest, RunRequest, publish
from deeplo.store.runs import LOG, Result, Store

_TRIES_ON_A_CLUSTER = 3


class Observer(Protocol):
    def started(self, job: Job) -> None: ...

    def progressed(self, job: Job, progress: Progress) -> None: ...

    def finished(self, job: Job, result: Result) -> None: ...


class Sweep:
    """A single run is a sweep of one. Jobs with the same key, such as a CRF under two trainers, run once.

    `request` makes what a worker executes, from a job and whether its model is saved.
    """

    def __init__(self, plan: Plan, request: Callable[[Job, bool], FitRequest] = RunRequest) -> None:
        self.plan, self._request = plan, request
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
        """List each job's result, with `path`, `cached`, and the `axes` and `overrides` of this command."""
        planned = {"path": None, "cached": False}
        return [
            (self._results.get(job.key) or job.result("planned") | planned)
            | {"overrides": list(job.overrides), "axes": dict(job.axes)}
            for job in self.plan.jobs
        ]

    def run(self, observer: Observer) -> None:
        """Run the pending jobs. One whose worker dies is retried alone, so that only the run at fault fails."""
        if self.plan.launcher_overrides:
            while pending := self.pending():
                for job in self._launch(pending, observer):
                    if self._cut_off[job.key] > 1 and job.key not in self._results:
                        self._launch([job], observer)
        elif pending := self.pending():
            for job in self._run_in_pool(pending, observer):
                self._run_in_pool([job], observer)

    def _run_in_pool(self, jobs: Sequence[Job], observer: Observer) -> list[Job]:
        """Run the jobs, and return those whose worker died. A run that another command holds is queued again."""
        queue, crashed = deque((self._request(job, self.plan.saves_models), False) for job in jobs), []
        with WorkerPool[FitRequest](self.store, min(self.plan.options.workers or devices.cores(), len(jobs))) as pool:
            while queue or pool.under_way:
                while queue and pool.has_room:
                    request, waits = queue.popleft()
                    observer.started(request.job)
                    pool.start(request, waits=waits)
                for request, result in pool.finished(lambda request, step: observer.progressed(request.job, step)):
                    if result is None:
                        queue.append((request, True))
                    elif result["path"] is not None:
                        self._collect(request.job, result, observer)
                    elif len(jobs) > 1:
                        crashed.append(request.job)
                    else:
                        self._record_crash(request.job, result["error"], observer)
        return crashed

    def _launch(self, jobs: Sequence[Job], observer: Observer) -> list[Job]:
        """Run the jobs through Hydra's launcher, and return those that were started but not finished."""
        by_key, unfinished, expected = {job.key: job for job in jobs}, {}, len(self._results) + len(jobs)

        def receive(message: Message) -> bool:
            job = unfinished[message["key"]] = by_key[message["key"]]
            if "result" in message:
                self._collect(unfinished.pop(job.key), message["result"], observer)
            elif "progress" in message:
                observer.progressed(job, Progress(**message["progress"]))
            else:
                observer.started(job)
            return len(self._results) == expected  # workers that still wait in a cluster's queue are not waited for

        logs = launch([self._request(job, self.plan.saves_models) for job in jobs], self.store, self.plan, receive)
        cut_off = [job for key, job in unfinished.items() if key not in self._results]
        if not cut_off and not any(job.key in self._results for job in jobs):
            raise InputError(f"The workers did not start. Check the launcher's settings.\n{logs}")
        self._cut_off.update(job.key for job in cut_off)
        tries = _TRIES_ON_A_CLUSTER if any("submitit" in word for word in self.plan.launcher_overrides) else 1
        if cut_off and len(jobs) == 1 and self._cut_off[jobs[0].key] >= tries:
            self._record_crash(jobs[0], DIED, observer, logs)
        return cut_off

    def _collect(self, job: Job, result: Result, observer: Observer) -> None:
        self._results[job.key] = result
        observer.finished(job, result)

    def _record_crash(self, job: Job, error: str, observer: Observer, logs: str = "") -> None:
        log_tails = self.store.abandoned_log(job.key) + logs
        with self.store.claim(job.key, wait=True) as folder:
            assert folder is not None
            (folder / LOG).write_text(f"{log_tails}{error}\n", encoding="utf-8")
            found = self.store.finished(job.key, self.plan.saves_models)  # it may have died just after publishing
            result = found or publish(self.store, job, folder, job.result("failed", error=error))
        self._collect(job, result | {"cached": False}, observer)
