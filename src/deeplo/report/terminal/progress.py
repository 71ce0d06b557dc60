"""A sweep's progress: a bar on a terminal, and now and then a line in a log."""

import time
from datetime import timedelta
from pathlib import Path

from rich import progress as bars
from rich.table import Column

from deeplo.core.events import Progress
from deeplo.report.console import Messages
from deeplo.runner.job import Job
from deeplo.store.runs import LOG, Result

_LONGEST_SECONDS_BETWEEN_LINES = 60


class SweepProgress:
    def __init__(self, total: int, messages: Messages) -> None:
        self.total = total
        self.done = 0
        self.messages = messages
        self._began = time.monotonic()
        self._next_line = 0.0
        self._running: dict[str, bars.TaskID] = {}
        self._bars = bars.Progress(
            bars.TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, max_width=60)),
            bars.BarColumn(bar_width=20),
            bars.TextColumn("{task.fields[note]}", markup=False),
            console=messages.console,
            transient=True,
            disable=not messages.console.is_terminal,
        )
        self._overall = self._bars.add_task("Runs", total=total, note=f"0/{total}", visible=total > 1)

    def __enter__(self) -> "SweepProgress":
        self._bars.start()
        return self

    def __exit__(self, *details: object) -> None:
        if not self._bars.disable:
            self._bars.stop()

    def started(self, job: Job) -> None:
        if job.key not in self._running:
            self._running[job.key] = self._bars.add_task(job.label, total=None, note="starting")

    def progressed(self, job: Job, progress: Progress) -> None:
        note = f"{progress.stage} {progress.done:,}" + (f" of at most {progress.total:,}" if progress.total else "")
        self._bars.update(self._running[job.key], completed=progress.done, total=progress.total, note=note)
        if self.total == 1 and time.monotonic() - self._began > 5:
            self._log(note)

    def finished(self, job: Job, result: Result) -> None:
        self.done += 1
        if job.key in self._running:
            self._bars.remove_task(self._running.pop(job.key))
        if result["status"] == "failed" and not (self.total == 1 and "input_error" in result):
            self.messages.say(f"Failed: {job.label}: {result['error']} (log: {Path(result['path'], LOG)})", "red")
        left = (time.monotonic() - self._began) / self.done * (self.total - self.done)
        note = f"{self.done}/{self.total}, about {timedelta(seconds=round(left))} left"
        self._bars.update(self._overall, completed=self.done, note=note)
        if self.done < self.total:
            self._log(f"Runs: {note}")

    def _log(self, line: str) -> None:
        elapsed = time.monotonic() - self._began
        if self._bars.disable and elapsed >= self._next_line:
            self._next_line = elapsed + min(max(elapsed / 2, 2), _LONGEST_SECONDS_BETWEEN_LINES)
            self.messages.say(line)
