"""Differences between two sets of runs, paired by dataset and seed."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from deeplo.core.records import Records
from deeplo.stats.intervals import Estimate, PairedRecords, Sample, estimate
from deeplo.store.finished import FinishedRun, best_on_dev, grouped, mean_of
from deeplo.tasks import task_named

Runs = Sequence[FinishedRun]


class Pair(NamedTuple):
    """Both sides' runs with one dataset and seed, and so the same examples. Several runs on a side are averaged."""

    runs: Runs
    against: Runs
    less: "Pair | None" = None  # another pair with the same seed, whose difference is subtracted

    def difference(self, mean: Callable[[Runs], Any]) -> Any:
        own = mean(self.runs) - (mean(self.against) if self.against else 0.0)
        return own if self.less is None else own - self.less.difference(mean)

    def run_count(self) -> int:
        return len(self.runs) + len(self.against) + (self.less.run_count() if self.less else 0)


Datasets = Sequence[Sequence[Pair]]  # for each dataset, a pair for each seed


def pair_up(runs: Runs, against: Runs | None, paired_by: Sequence[str], choose: str | None = None) -> list[list[Pair]]:
    """Pair the runs by dataset and seed, keeping those that both sides have. `against=None` leaves that side empty."""
    others = grouped(against or (), paired_by)
    datasets = []
    for key, own in grouped(runs, paired_by).items():
        first, second = (_by_seed(best_on_dev(side, choose)) for side in (own, others.get(key, [])))
        if pairs := [Pair(first[seed], second.get(seed, ())) for seed in first if against is None or seed in second]:
            datasets.append(pairs)
    return datasets


def subtracting(datasets: Datasets, others: Datasets, paired_by: Sequence[str]) -> list[list[Pair]]:
    """Subtract from each pair the one in `others` with the same seed and `paired_by`. Drop pairs without one."""

    def key(pair: Pair) -> tuple[object, ...]:
        return pair.runs[0].seed, *map(pair.runs[0].axes.get, paired_by)

    found = {key(pair): pair for pairs in others for pair in pairs}
    paired = ([pair._replace(less=found[key(pair)]) for pair in pairs if key(pair) in found] for pairs in datasets)
    return [pairs for pairs in paired if pairs]


def paired_estimate(datasets: Datasets, covers_test_set: bool = True) -> Estimate | None:
    """Estimate the mean score of `runs` minus that of `against`."""
    samples = [sample for sample in map(_sample, datasets) if sample.values]
    return estimate(samples, covers_test_set) if samples else None


def paired_quantity(datasets: Datasets, name: str) -> Estimate | None:
    """Estimate the difference in a quantity that has no bootstrap. Its error comes from the seeds alone."""

    def mean(side: Runs) -> float:
        return math.nan if (value := mean_of(run.quantity(name) for run in side)) is None else value

    defined = ([value for pair in pairs if not math.isnan(value := pair.difference(mean))] for pairs in datasets)
    samples = [Sample(values, np.empty(0), 0) for values in defined if values]
    return estimate(samples, covers_test_set=False) if samples else None


def paired_records(datasets: Datasets) -> Iterator[PairedRecords]:
    for pair in (pair for pairs in datasets for pair in pairs):
        for run, other in ((run, other) for run in pair.runs for other in pair.against):
            first, second = run.scored_examples(run.split), other.scored_examples(other.split)
            records = Records([example["record"] for example in first + second])
            task = task_named(run.result["choices"]["task"])
            if task.primary != run.result["primary"]:
                task = replace(cast(Any, task), primary=run.result["primary"])
            yield PairedRecords(task, records, [example["group"] for example in first])


def _by_seed(runs: Runs) -> dict[int, list[FinishedRun]]:
    by_seed: dict[int, list[FinishedRun]] = {}
    for run in runs:
        if run.score() is not None:
            by_seed.setdefault(run.seed, []).append(run)
    return by_seed


def _sample(pairs: Sequence[Pair]) -> Sample:
    def numbers(run: FinishedRun) -> np.ndarray:
        return np.concatenate([[run.score() or 0.0], run.fold_scores() or run.bootstrap[0]])

    def mean(side: Runs) -> np.ndarray:
        return np.mean([numbers(run) for run in side], axis=0)

    differences = np.array([pair.difference(mean) for pair in pairs])
    scores, details = differences[:, 0], differences[:, 1:]
    example = pairs[0].runs[0]
    if (folds := example.fold_scores()) is not None:
        return Sample(details[~np.isnan(details)].tolist(), np.empty(0), 0, len(folds), float(scores.mean()))
    return Sample(scores.tolist(), details.mean(axis=0), example.bootstrap[1])
