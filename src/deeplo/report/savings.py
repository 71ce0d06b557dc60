"""How many labels a query saves, against labels taken at random on the same draws."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from deeplo.report.tables import UNDEFINED, Table, number, score_name, size_of
from deeplo.stats.differences import Runs
from deeplo.store.finished import FinishedRun, grouped

RANDOM = "random"


class Stage(NamedTuple):
    labels: float
    score: float


def query_of(run: FinishedRun) -> str | None:
    return next((stage["query"] for stage in _rounds(run)), None)


def savings_tables(runs: Runs, keys: Sequence[str], suggests: bool) -> Iterator[Table]:
    """Yield the labels saved. With `suggests`, also show queries without a random run, and how to add one."""
    at_random = [run for run in runs if query_of(run) == RANDOM]
    paired, alone = [], []
    for values, own in grouped((run for run in runs if query_of(run) not in (None, RANDOM)), keys).items():
        name = [*values] or [str(query_of(own[0]))]
        if pairs := [(run, other) for run in own if (other := _counterpart(run, at_random))]:
            paired.append([*name, *_saving(pairs)])
        elif curve := _curve(own):
            ends = (cell for stage in (curve[0], curve[-1]) for cell in (f"{stage.labels:,.0f}", number(stage.score)))
            alone.append([*name, *ends])
            sweep = f"-m strategy.query={RANDOM},{query_of(own[0])} seed=1,2,3"
    if not (paired or alone):
        return
    names, unit = list(keys) or ["query"], size_of(runs[0].result["counts"]["train"])[0]
    score = score_name(runs[0])
    if alone and suggests:
        caption = f"For random's curve on the same draws, and the labels saved, add: {sweep}"
        yield Table([*names, f"first {unit}", score, f"last {unit}", score], alone, len(names), caption, "Rounds")
    if paired:
        header = [*names, "draws", score, "at random", unit, "to match random", "in one draw", "saved"]
        caption = (
            f"Last rounds' scores, and the {unit} spent by the first round whose mean score matches random's last. "
            "In one draw: the least and the most that a single seed needs."
        )
        yield Table(header, paired, len(names), caption, "Labels saved")


def _rounds(run: FinishedRun) -> list[dict[str, Any]]:
    return [stage for stage in run.result.get("rounds", ()) if "query" in stage and run.split in stage["metrics"]]


def _counterpart(run: FinishedRun, at_random: Runs) -> FinishedRun | None:
    """Find the random-query run with the same first round. If there are several, take the closest in settings."""

    def start(of: FinishedRun) -> tuple[Any, ...]:
        return of.seed, of.result["choices"], _rounds(of)[0]["train"], _rounds(of)[0]["metrics"]

    same = (other for other in at_random if start(other) == start(run))
    return max(same, key=lambda other: len(other.axes.items() & run.axes.items()), default=None)


def _curve(runs: Runs) -> list[Stage]:
    """Return each round's means over seeds and folds, up to the last round that all of them reached."""
    stages: defaultdict[int, list[Stage]] = defaultdict(list)
    for run in runs:
        for stage in _rounds(run):
            score = stage["metrics"][run.split][run.result["primary"]]
            stages[stage["round"]].append(Stage(size_of(stage["train"])[1], score or 0.0))
    complete = (own for own in stages.values() if len(own) == len(stages[0]))
    return [Stage(fmean(stage.labels for stage in own), fmean(stage.score for stage in own)) for own in complete]


def _labels_to_match(runs: Runs, at_random: Runs) -> float | None:
    goal, sign = _curve(at_random)[-1].score, runs[0].sign
    return next((stage.labels for stage in _curve(runs) if sign * (stage.score - goal) >= 0), None)


def _saving(pairs: Sequence[tuple[FinishedRun, FinishedRun]]) -> list[str]:
    runs, at_random = zip(*pairs, strict=True)
    last, goal, needed = _curve(runs)[-1], _curve(at_random)[-1], _labels_to_match(runs, at_random)
    singly = sorted((_labels_to_match([run], [other]) for run, other in pairs), key=lambda n: n or float("inf"))
    return [
        str(len(pairs)),
        number(last.score),
        number(goal.score),
        _count(goal.labels),
        _count(needed),
        " to ".join(dict.fromkeys(map(_count, (singly[0], singly[-1])))),
        UNDEFINED if needed is None else f"{1 - needed / goal.labels:.0%}",
    ]


def _count(labels: float | None) -> str:
    return "never" if labels is None else f"{labels:,.0f}"
