"""An experiment's tables: ours, with the paper's figure beside each."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from deeplo.config.experiment import SCORE, Experiment, TableSpec
from deeplo.report.curves import axis_names
from deeplo.report.details import details
from deeplo.report.plots import Lines, Plot, lines_plot
from deeplo.report.tables import UNDEFINED, Table, number, score_name, signed
from deeplo.stats.differences import Runs, pair_up
from deeplo.store.finished import FinishedRun, best_on_dev, grouped, mean_of

_LABEL, _STEP, _QUANTITY = "label", "step", "quantity"
_ERROR_CHANGE = "error change"
_WIDE_RANGE = 50  # scores that differ by such a factor are drawn on a log scale
Cell = tuple[float | None, float | None]
"""Ours, and the paper's."""


def paper_tables(experiment: Experiment, runs: Runs) -> list[Table]:
    figures = experiment.paper_figures()
    tables: list[Table] = []
    for spec in experiment.tables:
        table = _shown(spec, runs) if spec.shows else _Tabulation(spec, experiment.paired_by, figures, runs).table()
        if table and table.rows and not (spec.plot and _repeats_a_row(table, tables)):
            tables.append(table)
    return tables


def _repeats_a_row(table: Table, earlier: Sequence[Table]) -> bool:
    """At a small scale a curve may have one point, whose figures another table has given."""
    return len(table.rows) == 1 and any({*table.rows[0][1:]} <= {*row[1:]} for each in earlier for row in each.rows)


def _shown(spec: TableSpec, runs: Runs) -> Table | None:
    tables = (table for run in runs if run.matches(spec.where) for table in details("", [run]).tables)
    return next((replace(table, title=spec.title) for table in tables if table.title == spec.shows), None)


def paper_plots(experiment: Experiment, runs: Runs) -> Iterator[Plot]:
    for spec in experiment.tables:
        tabulation = _Tabulation(spec, experiment.paired_by, (), runs)
        lines = tabulation.lines() if spec.plot else {}
        if any(len(points) > 1 for points in lines.values()):
            heights = [y for points in lines.values() for _, y in points]
            plot, log_y = Plot(spec.title, "Means over seeds."), 0 < _WIDE_RANGE * min(heights) < max(heights)
            yield lines_plot(plot, {"": lines}, *tabulation.axis_names(), spec.plot == "log", log_y)


def paper_figure(figures: Sequence[Mapping[str, str]], quantity: str, axes: Mapping[str, str]) -> float | None:
    """The figure that agrees with `axes` on every dimension that it names; of several, the most specific."""
    fitting = [
        figure
        for figure in figures
        if figure["quantity"] == quantity
        and all(axes.get(key) == value for key, value in figure.items() if key not in ("quantity", "value"))
    ]
    return float(max(fitting, key=len)["value"]) if fitting else None


class _Tabulation:
    def __init__(
        self, spec: TableSpec, paired_by: Sequence[str], figures: Sequence[Mapping[str, str]], runs: Runs
    ) -> None:
        self.spec, self.paired_by, self.figures = spec, paired_by, figures
        self.runs = [run for run in runs if run.matches(spec.where)]
        self.subtracted = None if spec.minus is None else [run for run in runs if run.matches(spec.minus)]

    def axis_names(self) -> tuple[str, str]:
        spec, run = self.spec, self.runs[0]
        if spec.rows == _STEP:
            curve, _, line = spec.quantity.partition("/")
            return axis_names(curve, line, run)
        names = spec.quantities or (spec.rows.rpartition(".")[2], spec.quantity)
        x_label, *_, y_label = (score_name(run) if name == SCORE else name for name in names)
        return x_label, y_label

    def lines(self) -> Lines:
        if self.spec.quantities:
            return self._one_quantity_over_another()
        cells = {x: row for x, row in self._cells().items() if _is_number(x)}
        lines = {
            name: [(float(x), ours) for x, row in cells.items() if (ours := row[column][0]) is not None]
            for column, name in enumerate(self._column_names())
        }
        return {name: points for name, points in lines.items() if points}

    def _one_quantity_over_another(self) -> Lines:
        lines: dict[str, list[tuple[float, float]]] = {}
        for key, own in grouped(self.runs, self.spec.columns).items():
            x, *_, y = (self._cell(own, quantity)[0] for quantity in self.spec.quantities)
            if x is not None and y is not None:
                lines.setdefault(key[0], []).append((x, y))
        return lines

    def _column_names(self) -> list[str]:
        return [" ".join(filter(None, key)) or "none" for key in grouped(self.runs, self.spec.columns)]

    def _cells(self) -> dict[str, list[Cell]]:
        spec = self.spec
        columns = grouped(self.runs, spec.columns)
        if spec.rows in (_LABEL, _STEP, _QUANTITY):
            names = list(spec.quantities) or sorted({name for run in self.runs for name in self._rows_within(run)})
            cells = {name: [self._cell(own, name) for own in columns.values()] for name in names}
        else:
            names = [name for (name,) in grouped(self.runs, [spec.rows])]
            cells = {
                name: [
                    self._cell([run for run in own if run.axes.get(spec.rows, "") == name]) for own in columns.values()
                ]
                for name in names
            }
        if all(map(_is_number, names)):
            names.sort(key=float)
        return {name: cells[name] for name in names if any(ours is not None for ours, _ in cells[name])}

    def _rows_within(self, run: FinishedRun) -> Iterable[str]:
        return run.curve(self.spec.quantity) if self.spec.rows == _STEP else run.result["labels"][run.split]

    def table(self) -> Table:
        spec, cells = self.spec, self._cells()
        if spec.rows in self.paired_by and len(cells) > 1 and not spec.heat_map and not spec.plot:
            cells["mean"] = [_mean(column) for column in zip(*cells.values(), strict=True)]
        corner = self.axis_names()[0] if cells and spec.rows == _STEP else spec.rows.rpartition(".")[2]
        header = [corner, *self._column_names()]
        rows = [[name, *map(self._text, row)] for name, row in cells.items()]
        shades = [[None, *(ours for ours, _ in row)] for row in cells.values()] if spec.heat_map else None
        if shades is not None and spec.quantity == _ERROR_CHANGE:  # fewer errors are good
            shades = [[shade and -shade for shade in row] for row in shades]
        if spec.transposed:
            header[0] = ", ".join(column.rpartition(".")[2] for column in spec.columns)
            header, *rows = map(list, zip(header, *rows, strict=True))
        has_figures = any(paper is not None for row in cells.values() for _, paper in row)
        return Table(header, rows, 1, "The paper's figure is in brackets." * has_figures, spec.title, shades)

    def _cell(self, runs: Runs, label: str | None = None) -> Cell:
        """The mean over datasets of the mean over seeds."""
        cells: list[Cell] = []
        for own in grouped(runs, self.paired_by).values():
            for draws in pair_up(best_on_dev(own, self.spec.choose), self.subtracted, self.paired_by):
                first = mean_of(self._quantity(run, label) for draw in draws for run in draw.runs)
                second = mean_of(self._quantity(run, label) for draw in draws for run in draw.against)
                axes = {key: value for key, value in draws[0].runs[0].axes.items() if key != self.spec.choose}
                axes |= {self.spec.rows: label} if label else {}
                paper = paper_figure(self.figures, axes.get(_QUANTITY, self.spec.quantity), axes)
                if (ours := first if self.subtracted is None else self._difference(first, second)) is not None:
                    cells.append((ours, paper))
        return _mean(cells)

    def _quantity(self, run: FinishedRun, label: str | None) -> float | None:
        if self.spec.rows == _STEP:
            return run.curve(self.spec.quantity).get(label or "")
        if self.spec.rows == _QUANTITY:
            return run.quantity(label or "")
        if self.spec.quantity == _ERROR_CHANGE:
            return run.score()
        if self.spec.quantity.startswith(f"{_LABEL} "):
            return run.result["labels"][run.split].get(label, {}).get(self.spec.quantity.removeprefix(f"{_LABEL} "))
        return run.quantity(self.spec.quantity)

    def _difference(self, first: float | None, second: float | None) -> float | None:
        if first is None or second is None:
            return None
        if self.spec.quantity == _ERROR_CHANGE:
            return (second - first) / (1 - second) if second < 1 else None
        return first - second

    def _text(self, cell: Cell) -> str:
        ours, paper = cell
        show = number if self.subtracted is None else signed
        return UNDEFINED if ours is None else show(ours) + ("" if paper is None else f" ({show(paper)})")


def _is_number(text: str) -> bool:
    return re.fullmatch(r"-?\d*\.?\d+(e[+-]?\d+)?", text) is not None


def _mean(cells: Sequence[Cell]) -> Cell:
    """A mean is given only if all its parts are there, so that ours and the paper's are over the same ones."""
    sides = ([cell[side] for cell in cells] for side in (0, 1))
    ours, paper = (fmean(v for v in side if v is not None) if side and None not in side else None for side in sides)
    return ours, paper
