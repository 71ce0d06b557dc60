"""A command's runs as tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

from deeplo.store.runs import Result
from deeplo.store.scored import UNSEEN_LABELS


def merged_warnings(results: Sequence[Result]) -> list[str]:
    """List each warning once, and merge those about unseen labels, which differ from seed to seed."""
    warnings = dict.fromkeys(warning for result in results for warning in result.get("warnings", ()))
    lists = [text.removeprefix(UNSEEN_LABELS).removesuffix(".") for text in warnings if text.startswith(UNSEEN_LABELS)]
    labels = sorted({label for text in lists for label in text.split(", ")})
    others = [text for text in warnings if not text.startswith(UNSEEN_LABELS)]
    return [*others, f"{UNSEEN_LABELS}{', '.join(labels)}."] if labels else others


def result_row(result: Result) -> dict[str, Any]:
    """Flatten a run into a row: its choices and swept keys, then its counts and metrics, prefixed by split."""
    row = {"id": result["id"], "status": result["status"], **result["choices"], **result["axes"]}
    row["seed"] = result["seed"]
    for field in ("counts", "metrics"):
        row |= {
            f"{split}_{name}": value
            for split, values in result.get(field, {}).items()
            for name, value in values.items()
        }
    return row | {field: result.get(field) for field in ("dev_source", "seconds", "cached", "error", "path")}


@dataclass(frozen=True)
class Spread:
    """A mean over seeds with its standard deviation, which is None for a single seed."""

    mean: float
    deviation: float | None

    @classmethod
    def of(cls, values: Sequence[float]) -> "Spread | None":
        return cls(fmean(values), stdev(values) if len(values) > 1 else None) if values else None


@dataclass(frozen=True)
class Summary:
    """The runs that differ only in their seed. `scores` has the primary metric under names such as `test accuracy`."""

    axes: Mapping[str, str]
    runs: int
    done: int
    scores: Mapping[str, Spread | None]
    seconds: Spread | None


def summarise(results: Sequence[Result]) -> list[Summary]:
    groups: dict[tuple[tuple[str, str], ...], list[Result]] = {}
    for result in results:
        axes = {key: value for key, value in result["axes"].items() if key != "seed"}
        groups.setdefault(tuple((axes or {"model": result["choices"]["model"]}).items()), []).append(result)
    return [_summary(dict(axes), runs) for axes, runs in groups.items()]


def _summary(axes: Mapping[str, str], runs: Sequence[Result]) -> Summary:
    done = [run for run in runs if run["status"] == "done"]
    scores: dict[str, list[float]] = {}
    for run in done:
        for split, metrics in run["metrics"].items():
            values = scores.setdefault(f"{split} {run['primary']}", [])
            if metrics[run["primary"]] is not None:
                values.append(metrics[run["primary"]])
    spreads = {name: Spread.of(values) for name, values in scores.items()}
    return Summary(axes, len(runs), len(done), spreads, Spread.of([run["seconds"] for run in done]))
