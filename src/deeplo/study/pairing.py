"""Matching two sets of runs draw by draw."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from deeplo.data.records import Records
from deeplo.study.finished import FinishedRun, best_on_dev, grouped, mean_of
from deeplo.study.statistics import Estimate, PairedRecords, Sample, estimate
from deeplo.tasks import task_named

Runs = Sequence[FinishedRun]


class Draw(NamedTuple):
    """The runs of each side that share one dataset and seed. Several on a side count by their mean."""

    runs: Runs
    against: Runs
    less: "Draw | None" = None
    """Another draw with the same seed, whose difference is subtracted."""

    def difference(self, mean: Callable[[Runs], Any]) -> Any:
        own = mean(self.runs) - (mean(self.against) if self.against else 0.0)
        return own if self.less is None else own - self.less.difference(mean)


Datasets = Sequence[Sequence[Draw]]


def pair_up(runs: Runs, against: Runs | None, paired_by: Sequence[str], choose: str | None = None) -> list[list[Draw]]:
    """For each dataset that both sides have, the seeds that both have. With no `against`, that side is empty."""
    others = grouped(against or (), paired_by)
    datasets = []
    for key, own in grouped(runs, paired_by).items():
        first, second = (_by_seed(best_on_dev(side, choose)) for side in (own, others.get(key, [])))
        if draws := [Draw(first[seed], second.get(seed, ())) for seed in first if against is None or seed in second]:
            datasets.append(draws)
    return datasets


def subtracting(datasets: Datasets, others: Datasets, paired_by: Sequence[str]) -> list[list[Draw]]:
    """The draws of `datasets` that have one in `others` with the same seed and values of `paired_by`, less that."""

    def key(draw: Draw) -> tuple[object, ...]:
        return draw.runs[0].seed, *map(draw.runs[0].axes.get, paired_by)

    found = {key(draw): draw for draws in others for draw in draws}
    paired = ([draw._replace(less=found[key(draw)]) for draw in draws if key(draw) in found] for draws in datasets)
    return [draws for draws in paired if draws]


def paired_estimate(datasets: Datasets, covers_test_set: bool = True) -> Estimate | None:
    """The mean score of `runs`, less that of `against`."""
    samples = [sample for sample in map(_sample, datasets) if sample.values]
    return estimate(samples, covers_test_set) if samples else None


def paired_quantity(datasets: Datasets, name: str) -> Estimate | None:
    """The same for a quantity that has no bootstrap, so that the estimate's error is that over seeds."""

    def mean(side: Runs) -> float:
        return math.nan if (value := mean_of(run.quantity(name) for run in side)) is None else value

    defined = ([value for draw in draws if not math.isnan(value := draw.difference(mean))] for draws in datasets)
    samples = [Sample(values, np.empty(0), 0) for values in defined if values]
    return estimate(samples, covers_test_set=False) if samples else None


def paired_records(datasets: Datasets) -> Iterator[PairedRecords]:
    for draw in (draw for draws in datasets for draw in draws):
        for run, other in ((run, other) for run in draw.runs for other in draw.against):
            first, second = run.scored_examples(run.split), other.scored_examples(other.split)
            records = Records([example["record"] for example in first + second])
            task = task_named(run.result["choices"]["task"])
            if task.primary != run.result["primary"]:
                task = replace(cast(Any, task), primary=run.result["primary"])
            yield PairedRecords(task, records, [each["group"] for each in first])


def _by_seed(runs: Runs) -> dict[int, list[FinishedRun]]:
    by_seed: dict[int, list[FinishedRun]] = {}
    for run in runs:
        if run.score() is not None:
            by_seed.setdefault(run.seed, []).append(run)
    return by_seed


def _sample(draws: Sequence[Draw]) -> Sample:
    def numbers(run: FinishedRun) -> np.ndarray:
        return np.concatenate([[run.score() or 0.0], run.fold_scores() or run.bootstrap[0]])

    def mean(side: Runs) -> np.ndarray:
        return np.mean([numbers(run) for run in side], axis=0)

    differences = np.array([draw.difference(mean) for draw in draws])
    scores, details = differences[:, 0], differences[:, 1:]
    example = draws[0].runs[0]
    if (folds := example.fold_scores()) is not None:
        return Sample(details[~np.isnan(details)].tolist(), np.empty(0), 0, len(folds), float(scores.mean()))
    return Sample(scores.tolist(), details.mean(axis=0), example.bootstrap[1])
