"""How long the runs of a plan will take, judged by the most similar runs that have been timed."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

from deeplo.runner.job import Job
from deeplo.runner.plan import Plan
from deeplo.runner.sweep import Sweep
from deeplo.runner.workers.devices import cores
from deeplo.store.runs import Result, Store, working_seconds

_SAME_SETTINGS = "finished runs with the same settings"
_RECORDED = "the experiment's recorded times, which had its page's settings"
_SCALE = "the scale's rough figure for a run"
_SAME_LEARNER = "finished runs of the same model and strategy"


@dataclass(frozen=True)
class TimeEstimate:
    """`seconds` is the sum over the `runs` that are to do, and `sources` counts those that each source has timed."""

    runs: int
    seconds: float
    sources: Mapping[str, int]

    @property
    def hours(self) -> float | None:
        """Runs that nothing could time count as the mean of the others. It is None if no run could be timed."""
        timed = sum(self.sources.values())
        return self.seconds / 3600 * self.runs / timed if timed else None if self.runs else 0.0

    def text(self, workers: int | None) -> str:
        if self.hours is None:
            return "Time: unknown, since no run like these has been timed. Run one seed, and ask again."
        at_once = min(workers or cores(), self.runs)
        shared = f", or {_duration(self.hours / at_once)} with {at_once} workers" * (at_once > 1)
        basis = ", ".join(f"{count:,} by {source}" for source, count in self.sources.items())
        return f"Time: about {_duration(self.hours)} in all{shared}. Runs are judged: {basis}."


def estimate_time(sweep: Sweep) -> TimeEstimate:
    plan, pending = sweep.plan, sweep.pending()
    by_settings, by_learner = defaultdict(list), defaultdict(list)
    for result in _finished(sweep.store):
        by_settings[_settings(result["overrides"])].append(working_seconds(result))
        by_learner[_learner(result["choices"])].append(working_seconds(result))
    recorded = _recorded_seconds(plan)
    usual = plan.experiment.scales[plan.scale].run_seconds if plan.experiment else None
    seconds, sources = 0.0, Counter[str]()
    for job in pending:
        times = {
            _SAME_SETTINGS: by_settings[_settings(job.overrides)],
            _RECORDED: recorded[_cell(plan, job)],
            _SCALE: [usual] if usual else [],
            _SAME_LEARNER: by_learner[_learner(job.setup.choices)],
        }
        if source := next((source for source in times if times[source]), None):
            seconds += fmean(times[source])
            sources[source] += 1
    return TimeEstimate(len(pending), seconds, sources)


def _finished(store: Store) -> list[Result]:
    results = (store.finished(key) for keys in store.keys_by_id().values() for key in keys)
    return [result for result in results if result and "seconds" in result]


def _settings(overrides: Iterable[str]) -> frozenset[str]:
    return frozenset(override for override in overrides if not override.startswith("seed="))


def _learner(choices: Mapping[str, str]) -> tuple[str | None, ...]:
    return tuple(map(choices.get, ("task", "dataset", "model", "strategy")))


def _cell(plan: Plan, job: Job) -> tuple[str, ...]:
    dimensions = plan.experiment.dimensions if plan.experiment else ()
    return job.setup.device, *(job.axes.get(key, "") for key in dimensions)


def _recorded_seconds(plan: Plan) -> dict[tuple[str, ...], list[float]]:
    """Return the time of each cell of the grid on each device, as recorded at the plan's scale."""
    seconds = defaultdict(list)
    if plan.experiment and (path := plan.experiment.results_folder(plan.scale) / "results.csv").exists():
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                if row.get("seconds") and row.get("scale") == plan.scale:
                    cell = tuple(row.get(key, "") for key in ("device", *plan.experiment.dimensions))
                    seconds[cell].append(float(row["seconds"]))
    return seconds


def _duration(hours: float) -> str:
    if hours >= 10:
        return f"{hours:,.0f} hours"
    if hours >= 1:
        return f"{hours:.1f} hours"
    return f"{hours * 60:.0f} minutes" if hours * 60 >= 2 else f"{max(hours * 3600, 2):.0f} seconds"
