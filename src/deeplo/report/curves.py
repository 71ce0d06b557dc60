"""Plots a study's curves: over label budgets, over rounds, and over the steps that its learners reported."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from deeplo.core.examples import MAIN
from deeplo.report.plots import Lines, Plot, lines_plot
from deeplo.report.savings import query_of
from deeplo.report.tables import score_name, size_of
from deeplo.stats.differences import Runs
from deeplo.stats.verdicts import is_about_data, label
from deeplo.store.finished import FinishedRun, grouped

_SIZE = "dataset.size"
_MOST_PANELS = 12
_EPOCH_CURVES = {"loss": "Training loss", "stop": "Score on the stopping examples"}


def learning_curves(runs: Runs, keys: Sequence[str], paired_by: Sequence[str]) -> Iterator[Plot]:
    """Plot the mean score against the number of labels, if a technique was run with more than one number."""
    asks = any(map(query_of, runs))  # then each starting set has curves of its own
    data_keys = [key for key in keys if (is_about_data(key) or (asks and key in paired_by)) and (asks or key != _SIZE)]
    technique_keys = [key for key in keys if key not in (*data_keys, _SIZE)]
    panels: dict[str, Lines] = {}
    for data, on_data in list(grouped(runs, data_keys).items())[:_MOST_PANELS]:
        lines = {
            label(dict(zip(technique_keys, technique, strict=True))) or own[0].result["choices"]["model"]: _points(own)
            for technique, own in grouped(on_data, technique_keys).items()
        }
        if any(len(points) > 1 for points in lines.values()):
            panels[label(dict(zip(data_keys, data, strict=True)))] = {
                name: line for name, line in lines.items() if line
            }
    if panels:
        unit, _ = size_of(runs[0].result["counts"]["train"])
        plot = Plot("Learning curves", "Means over seeds.")
        yield lines_plot(plot, panels, f"labelled {unit}", score_name(runs[0]), _SIZE in keys and not asks)


def _points(runs: Runs) -> list[tuple[float, float]]:
    at_stage: defaultdict[tuple[str, int], list[tuple[float, float]]] = defaultdict(list)
    for run in runs:
        rounds = [e for e in run.result.get("rounds", ()) if run.split in e["metrics"] and "accepted" not in e]
        for stage in rounds or [{"round": 0, "train": run.result["counts"]["train"], "metrics": run.result["metrics"]}]:
            if (score := stage["metrics"][run.split][run.result["primary"]]) is not None:
                at_stage[run.axes.get(_SIZE, ""), stage["round"]].append((size_of(stage["train"])[1], score))
    return [(fmean(x for x, _ in points), fmean(y for _, y in points)) for points in at_stage.values()]


def axis_names(curve: str, line: str, run: FinishedRun) -> tuple[str, str]:
    """Return the x and y labels for a line of `Point` events. Training names its lines after their targets."""
    if curve not in _EPOCH_CURVES:
        return "step", line
    if curve == "loss":
        return "epoch", "training loss"
    return "epoch", f"{run.result['primary'] if line == MAIN else 'score'} on the stopping examples"


def emitted_curves(techniques: Mapping[str, Runs]) -> Iterator[Plot]:
    """Yield a plot for each curve of `Point` events, with a panel for each technique's first seed and fold."""
    curves: defaultdict[str, dict[str, dict[str, list[tuple[float, float]]]]] = defaultdict(dict)
    for name, runs in techniques.items():
        points = runs[0].diagnostics("point")
        for point in (point for point in points if point["fold"] == points[0]["fold"]):
            for line, value in point["values"].items():
                if value is not None:
                    drawn = curves[point["curve"]].setdefault(name, {}).setdefault(line, [])
                    # Each round of a strategy counts its epochs afresh; they are drawn one after another.
                    drawn.append((max(point["step"], drawn[-1][0] + 1) if drawn else point["step"], value))
    for curve, panels in curves.items():
        plot = Plot(_EPOCH_CURVES.get(curve, curve[:1].upper() + curve[1:]), "From the first seed.")
        names = {axis_names(curve, line, techniques[name][0]) for name, lines in panels.items() for line in lines}
        x_label, y_label = min(names)
        yield lines_plot(plot, dict(list(panels.items())[:_MOST_PANELS]), x_label, y_label if len(names) == 1 else "")
