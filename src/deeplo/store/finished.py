"""Reading finished runs: their scores, replicates, records and diagnostics."""

import gzip
import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deeplo.config.experiment import SCORE, Selection
from deeplo.core.system.files import read_json
from deeplo.store.runs import BOOTSTRAP, DIAGNOSTICS, SCORED, Result


class FinishedRun:
    """A finished run in the store. `split` is the one that verdicts use: test if there is one, and otherwise dev."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self.folder = Path(result["path"])
        self.axes: Mapping[str, str] = result["axes"]
        self.seed: int = result["seed"]
        self.split = "test" if "test" in result["metrics"] else "dev"
        self.sign = 1 if result["higher_is_better"] else -1

    def score(self, split: str | None = None) -> float | None:
        return self.result["metrics"].get(split or self.split, {}).get(self.result["primary"])

    def fold_scores(self) -> list[float] | None:
        """List each fold's score (NaN if undefined), or return None if `split` was not cross-validated."""
        if self.split == "test" or "folds" not in self.result:
            return None
        return [np.nan if (score := fold[self.result["primary"]]) is None else score for fold in self.result["folds"]]

    @cached_property
    def bootstrap(self) -> tuple[NDArray[np.float64], int]:
        """The replicates, and the number of groups that they resample."""
        stored = read_json(self.folder / BOOTSTRAP)[self.split]
        return np.array(stored["scores"], dtype=float), stored["groups"]

    def scored_examples(self, split: str) -> list[dict[str, Any]]:
        with gzip.open(self.folder / SCORED.format(split=split)) as lines:
            return [json.loads(line) for line in lines]

    def diagnostics(self, kind: str) -> list[dict[str, Any]]:
        path = self.folder / DIAGNOSTICS
        return [event for event in read_json(path) if event["type"] == kind] if path.exists() else []

    def measure(self, name: str) -> float | None:
        return mean_of(event["value"] for event in self.diagnostics("measure") if event["name"] == name)

    def curve(self, name: str) -> dict[str, float | None]:
        """Return the values, by step, of one line of the run's `Point` events. `name` is CURVE/LINE."""
        points = (
            (event, line, value) for event in self.diagnostics("point") for line, value in event["values"].items()
        )
        return {str(event["step"]): value for event, line, value in points if f"{event['curve']}/{line}" == name}

    def quantity(self, name: str) -> float | None:
        """Return the primary score (`score`), another metric of `split`, or a measure."""
        metrics = self.result["metrics"][self.split]
        return self.score() if name == SCORE else metrics[name] if name in metrics else self.measure(name)

    def matches(self, selection: Selection) -> bool:
        return fits(self.axes, selection)


def finished_runs(results: Sequence[Result]) -> list[FinishedRun]:
    """List the runs that are done and have scores."""
    return [FinishedRun(result) for result in results if result["status"] == "done" and result["metrics"]]


def fits(axes: Mapping[str, str], selection: Selection) -> bool:
    return all(
        axes.get(key) in [str(value) for value in (wanted if isinstance(wanted, list | tuple) else [wanted])]
        for key, wanted in selection.items()
    )


def grouped(runs: Iterable[FinishedRun], keys: Sequence[str]) -> dict[tuple[str, ...], list[FinishedRun]]:
    """Group the runs by their values of `keys`, in order of first appearance. A missing key counts as empty."""
    groups: dict[tuple[str, ...], list[FinishedRun]] = {}
    for run in runs:
        groups.setdefault(tuple(run.axes.get(key, "") for key in keys), []).append(run)
    return groups


def best_on_dev(runs: Sequence[FinishedRun], key: str | None) -> Sequence[FinishedRun]:
    """Return the runs whose value of `key` has the best mean dev score. Test scores are not used."""
    if key is None or len(candidates := list(grouped(runs, [key]).values())) <= 1:
        return runs
    scores = [mean_of(run.score("dev") for run in group) for group in candidates]
    scored = [
        (runs[0].sign * score, group) for score, group in zip(scores, candidates, strict=True) if score is not None
    ]
    return max(scored, key=lambda pair: pair[0])[1] if scored else []


def mean_of(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None
