"""Draws plots as SVG. The browser renders their text, so any script shows. matplotlib is imported when needed."""

from __future__ import annotations

import base64
import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING

from deeplo.compare.curve import Curve
from deeplo.core.examples import MAIN
from deeplo.stats.verdicts import FAILS, HELPS, HOLDS, HURTS, Finding

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_GOOD = "#0072b2"
_BAD = "#d55e00"
_UNSURE = "#777777"
_LINES = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"]
_MOST_DIFFERENCES = 40
_PANELS_IN_A_ROW = 3
_LEAST_TICK_RATIO = 1.15
_LEGEND_CHARACTERS = 110  # that fit across a figure

Lines = Mapping[str, Sequence[tuple[float, float]]]  # points by the name of their line


@dataclass
class Plot:
    title: str
    caption: str
    source: str = field(default="", repr=False)  # a data URL


@contextmanager
def _drawing(plot: Plot, height: float) -> Iterator[Figure]:
    import matplotlib
    from matplotlib.figure import Figure

    style = {"svg.fonttype": "none", "svg.hashsalt": "deeplo", "text.parse_math": False, "font.size": 9}
    style |= {"axes.spines.top": False, "axes.spines.right": False, "axes.titlesize": 9, "legend.frameon": False}
    with matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.simplefilter("ignore")  # about glyphs that its own font lacks
        figure = Figure(figsize=(9, height), layout="constrained")
        yield figure
        figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
    plot.source = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"


def differences_plot(findings: Sequence[Finding]) -> Plot | None:
    shown = [(item, item.estimate) for item in findings if item.estimate and math.isfinite(item.estimate.error)]
    if not 0 < len(shown) <= _MOST_DIFFERENCES:
        return None
    plot = Plot("Differences", "Each with the interval of its verdict. Grey ones are undecided.")
    with _drawing(plot, 0.7 + 0.38 * len(shown)) as figure:
        axes = figure.subplots()
        axes.axvline(0, color="black", linewidth=0.8)
        for row, (finding, estimate) in enumerate(shown):
            colour = {HELPS: _GOOD, HOLDS: _GOOD, HURTS: _BAD, FAILS: _BAD}.get(finding.verdict, _UNSURE)
            axes.plot(estimate.interval(), [row, row], color=colour, linewidth=2)
            axes.plot(estimate.value, row, "o", color=colour)
        axes.set_yticks(range(len(shown)), [textwrap.fill(finding.name, 60) for finding, _ in shown])
        axes.set(ylim=(len(shown) - 0.5, -0.5), xlabel="difference")
    return plot


def lines_plot(
    plot: Plot, panels: Mapping[str, Lines], x_label: str, y_label: str, log_x: bool = False, log_y: bool = False
) -> Plot:
    """Draw a panel for each title. They share a vertical scale, and a line has the same colour in each."""
    from matplotlib.ticker import MaxNLocator

    names = list(dict.fromkeys(name for lines in panels.values() for name in lines))
    columns = min(len(panels), _PANELS_IN_A_ROW)
    rows = math.ceil(len(panels) / columns)
    legend_columns = max(min(_LEGEND_CHARACTERS // (max(map(len, names), default=0) + 8), len(names), 4), 1)
    legend_lines = math.ceil(sum(len(name) // _LEGEND_CHARACTERS + 1 for name in names) / legend_columns)
    with _drawing(plot, 0.3 + 0.2 * legend_lines + rows * (3.2 if columns == 1 else 2.4)) as figure:
        handles = {}
        for number, (title, lines) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(rows, columns, number, sharey=figure.axes[0] if figure.axes else None)
            for name, points in lines.items():
                colour, marker = _LINES[names.index(name) % len(_LINES)], "o" if len(points) < 15 else None
                (handles[name],) = axes.plot(
                    *zip(*sorted(points), strict=True), color=colour, marker=marker, markersize=4
                )
            axes.set(title=textwrap.fill(title, 100 // columns), xlabel=x_label)
            if (number - 1) % columns == 0:
                axes.set_ylabel(textwrap.fill(y_label, 40 if columns == 1 else 24))
            ticks = sorted({x for points in lines.values() for x, _ in points})
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=all(x % 1 == 0 for x in ticks), min_n_ticks=1))
            if log_y:
                axes.set_yscale("log")
                axes.yaxis.set_major_formatter("{x:g}")
            if log_x:
                axes.set_xscale("log")
                ticks = [x for x, after in pairwise([*ticks, math.inf]) if after > _LEAST_TICK_RATIO * x]
                axes.set_xticks(ticks, [f"{tick:,.0f}" if tick >= 10 else f"{tick:g}" for tick in ticks])
                axes.minorticks_off()
        if names not in ([MAIN], [y_label]):  # a lone line that the axis names already
            labels = [textwrap.fill(name, _LEGEND_CHARACTERS) for name in handles]
            figure.legend(handles.values(), labels, loc="outside lower center", ncols=legend_columns)
    return plot


def forecast_plot(curve: Curve, labels: int, x_label: str, y_label: str) -> Plot:
    caption = f"Of {curve.name}. The dashed part is an extrapolation."
    if round(curve.shift, 3):
        caption += f" All scores are moved by {curve.shift:+.3f}, to the winner's corrected score."
    with _drawing(plot := Plot("What more labels would give", caption), 3.4) as figure:
        axes, twice = figure.subplots(), curve.with_all + curve.gain
        axes.plot(curve.sizes, curve.scores, "o-", color=_GOOD, label="measured on the folds")
        sizes, scores = [curve.sizes[-1], labels, 2 * labels], [curve.scores[-1], curve.with_all, twice]
        axes.plot(sizes, scores, "o--", color=_UNSURE, markerfacecolor="white", markevery=[1, 2], label="extrapolated")
        axes.annotate("your labels", (labels, curve.with_all), (4, -14), textcoords="offset points")
        axes.set(xlabel=x_label, ylabel=y_label, xlim=(0, 2.1 * labels))
        axes.legend()
    return plot
