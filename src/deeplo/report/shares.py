"""Shares of labels as a table for the terminal, as a table for a file, and as a figure."""

import math
import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from deeplo.core.system.files import replacing
from deeplo.formats.output import one_line, rounded
from deeplo.formats.tables.table_output import table_output
from deeplo.labelling.shares import Share, Shares

FIGURE_EXTENSIONS = (".png", ".svg", ".pdf")
_COLOUR = "#0072b2"
_GREY = "#777777"
_MOST_PANELS = 12
_MOST_BARS = 40
_MOST_DIFFERENCES = 20
_MOST_TICKS = 4


def shares_text(found: Shares) -> str:
    """List the shares group by group, and then the differences whose interval excludes 0."""
    width, lines = max((len(share.label) for share in found.shares), default=0), []
    for group, size in found.sizes.items():
        name = "All rows" if group is None else one_line(group)
        lines += ["", f"{name}: {size.rows:,} rows, {size.sampled:,} labelled at random"]
        for share in (share for share in found.shares if share.group == group):
            lines.append(f"  {share.label:<{width}}  {share.value:6.1%}   ({share.low:.1%} to {share.high:.1%})")
    clear = [each for each in found.differences if each.low > 0 or each.high < 0]
    if found.differences:
        lines += ["", f"Of {len(found.differences):,} differences between groups, {len(clear):,} exclude 0."]
        lines[-1] += " By chance alone, about one in twenty would."
    for label, group, other, *bounds in sorted(clear, key=lambda each: -abs(each.value))[:_MOST_DIFFERENCES]:
        value, low, high = (f"{100 * bound:+.1f}" for bound in bounds)
        lines.append(f"  {label}: {group} minus {other} is {value} points ({low} to {high})")
    return "\n".join(lines[1:])


def write_shares(found: Shares, output: Path) -> None:
    """Write a row for each share, and then one for each difference, which has the other group under `minus`."""
    with table_output(output, ["label", "group", "minus", "value", "low", "high", "rows", "sampled"]) as write_row:
        for label, group, *bounds in found.shares:
            write_row([label, group, None, *map(rounded, bounds), *found.sizes[group]])
        for label, group, other, *bounds in found.differences:
            write_row([label, group, other, *map(rounded, bounds), None, None])


def draw_shares(found: Shares, in_time: bool, output: Path) -> list[str]:
    """Draw the commonest labels' shares, with a panel for each label if there are groups. Return warnings."""
    import matplotlib
    from matplotlib.figure import Figure

    overall = sorted((share for share in found.shares if share.group is None), key=lambda share: -share.value)
    style: dict[Any, Any] = {"svg.fonttype": "none", "text.parse_math": False, "font.size": 9, "axes.titlesize": 10}
    style |= {"axes.spines.top": False, "axes.spines.right": False}
    with matplotlib.rc_context(style), warnings.catch_warnings(record=True) as caught, replacing(output) as scratch:
        warnings.simplefilter("always")
        figure, size = Figure(layout="constrained"), found.sizes[None]
        has_groups = len(found.sizes) > 1
        shown = overall[: _MOST_PANELS if has_groups else _MOST_BARS]
        if has_groups:
            _draw_panels(figure, found, shown, in_time)
        else:
            figure.set_size_inches(6, 1.1 + 0.3 * len(shown))
            _draw_intervals(figure.add_subplot(), [share.label for share in shown], shown)
        note = f"Share of texts, with 95% intervals. {size.rows:,} texts, {size.sampled:,} labelled at random."
        note += "\nThe dashed line is the share of all texts." * has_groups
        note += " n counts a group's random labels." * (has_groups and not in_time)
        note += f"\nThe {len(shown)} commonest of {len(overall)} labels." * (len(shown) < len(overall))
        figure.supxlabel(note, fontsize=8, color=_GREY)
        figure.savefig(scratch, format=output.suffix[1:].lower(), dpi=200)
    lacks_letters = output.suffix.lower() != ".svg" and any("missing from" in str(each.message) for each in caught)
    return ["The figure's font lacks some letters of your names. Ask for an .svg figure instead."] * lacks_letters


def _draw_panels(figure: Any, found: Shares, overall: Sequence[Share], in_time: bool) -> None:
    columns = min(len(overall), 2 if in_time or len(overall) == 4 else 3) or 1
    rows = math.ceil(len(overall) / columns) or 1
    height = 1.9 if in_time else 0.6 + 0.24 * len(found.sizes)
    figure.set_size_inches(max(3.4 * columns, 5), 0.5 + rows * height)
    panels = figure.subplots(rows, columns, sharex=not in_time, sharey=True, squeeze=False).ravel()
    for axes, whole in zip(panels, overall, strict=False):
        own = [share for share in found.shares if share.label == whole.label and share.group is not None]
        axes.set_title(textwrap.shorten(whole.label, 40, placeholder="…"))
        (axes.axhline if in_time else axes.axvline)(whole.value, color=_GREY, linestyle="--", linewidth=0.8)
        if in_time:
            _draw_series(axes, [share for share in own if str(share.group)[0].isdecimal()])
        else:
            names = [f"{one_line(str(each.group))[:28]} (n={found.sizes[each.group].sampled:,})" for each in own]
            _draw_intervals(axes, names, own)
    (panels[0].set_ylim if in_time else panels[0].set_xlim)(0, None)
    for line in (line for axes in panels for line in axes.lines):
        line.set_clip_on(False)  # a share of 0 lies on the edge
    for axes in panels[len(overall) :]:
        axes.remove()


def _errors(shares: Sequence[Share]) -> list[list[float]]:
    return [[share.value - share.low for share in shares], [share.high - share.value for share in shares]]


def _draw_intervals(axes: Any, names: Sequence[str], shares: Sequence[Share]) -> None:
    from matplotlib.ticker import PercentFormatter

    axes.errorbar([share.value for share in shares], range(len(shares)), xerr=_errors(shares), fmt="o", color=_COLOUR)
    axes.set_yticks(range(len(names)), [one_line(name)[:40] for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.update_datalim([(0, 0)])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x", color="#e6e6e6")


def _draw_series(axes: Any, shares: Sequence[Share]) -> None:
    """Periods are spaced by the calendar, so that one without any text leaves a gap."""
    from matplotlib.ticker import PercentFormatter

    times = [12 * int(str(share.group)[:4]) + int(str(share.group)[5:] or 0) for share in shares]
    axes.errorbar(times, [share.value for share in shares], _errors(shares), fmt="o-", color=_COLOUR, markersize=4)
    step = math.ceil(len(shares) / _MOST_TICKS) or 1
    axes.set_xticks(times[::step], [share.group for share in shares[::step]], fontsize=8)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", color="#e6e6e6")
