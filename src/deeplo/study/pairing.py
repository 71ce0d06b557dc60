"""Matching two sets of runs draw by draw."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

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


def pair_up(runs: Runs, against: Runs | None, paired_by: Sequence[str], choose: str | None = None) -> list[list[Draw]]:
    """For each dataset that both sides have, the seeds that both have. With no `against`, that side is empty."""
    others = grouped(against or (), paired_by)
    datasets = []
    for key, own in grouped(runs, paired_by).items():
        first, second = (_by_seed(best_on_dev(side, choose)) for side in (own, others.get(key, [])))
        if draws := [Draw(first[seed], second.get(seed, ())) for seed in first if against is None or seed in second]:
            datasets.append(draws)
    return datasets


def paired_estimate(datasets: Sequence[Sequence[Draw]], covers_test_set: bool = True) -> Estimate | None:
    """The mean score of `runs`, less that of `against`."""
    samples = [sample for sample in map(_sample, datasets) if sample.values]
    return estimate(samples, covers_test_set) if samples else None


def paired_quantity(datasets: Sequence[Sequence[Draw]], name: str) -> Estimate | None:
    """The same for a quantity that has no bootstrap, so that the estimate's error is that over seeds."""

    def difference(draw: Draw) -> float | None:
        own, other = (mean_of(run.quantity(name) for run in side) if side else 0.0 for side in draw)
        return None if own is None or other is None else own - other

    defined = ([value for value in map(difference, draws) if value is not None] for draws in datasets)
    samples = [Sample(values, np.empty(0), 0) for values in defined if values]
    return estimate(samples, covers_test_set=False) if samples else None


def paired_records(datasets: Sequence[Sequence[Draw]]) -> Iterator[PairedRecords]:
    for draw in (draw for draws in datasets for draw in draws):
        for run, other in ((run, other) for run in draw.runs for other in draw.against):
            first, second = run.scored_examples(run.split), other.scored_examples(other.split)
            records = Records([example["record"] for example in first + second])
            yield PairedRecords(task_named(run.result["choices"]["task"]), records, [each["group"] for each in first])


def _by_seed(runs: Runs) -> dict[int, list[FinishedRun]]:
    by_seed: dict[int, list[FinishedRun]] = {}
    for run in runs:
        if run.score() is not None:
            by_seed.setdefault(run.seed, []).append(run)
    return by_seed


def _sample(draws: Sequence[Draw]) -> Sample:
    def numbers(run: FinishedRun) -> np.ndarray:
        return np.concatenate([[run.score() or 0.0], run.fold_scores() or run.bootstrap[0]])

    def mean(side: Runs) -> np.ndarray | float:
        return np.mean([numbers(run) for run in side], axis=0) if side else 0.0

    differences = np.array([mean(draw.runs) - mean(draw.against) for draw in draws])
    scores, details = differences[:, 0], differences[:, 1:]
    example = draws[0].runs[0]
    if (folds := example.fold_scores()) is not None:
        return Sample(details[~np.isnan(details)].tolist(), np.empty(0), 0, len(folds), float(scores.mean()))
    return Sample(scores.tolist(), details.mean(axis=0), example.bootstrap[1])
