"""What a study shows, worked out once for the screen, the page and the files."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from deeplo.report.curves import emitted_curves, learning_curves
from deeplo.report.details import Details, details, listings
from deeplo.report.distillation import trade_table
from deeplo.report.experiments.open_claims import open_claims
from deeplo.report.experiments.tables import paper_plots, paper_tables
from deeplo.report.findings import findings_table, scores_table
from deeplo.report.plots import Plot, differences_plot
from deeplo.report.savings import query_of, savings_tables
from deeplo.report.studies import Study
from deeplo.report.tables import Table, labels_table, metrics_table, number, sweep_table
from deeplo.report.writing.methods import sweep_methods
from deeplo.report.writing.paper import Paper, methods_table
from deeplo.stats.claims import claim_findings
from deeplo.stats.verdicts import is_about_data, label, sweep_findings, swept_keys
from deeplo.store.finished import FinishedRun, finished_runs, grouped, mean_of

_MOST_DETAILED = 12
_MOST_HEAT_MAP_COLUMNS = 12


class Analysis:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.runs = finished_runs(study.results)
        experiment = study.experiment
        self.keys = swept_keys(study.results)
        self._by_cell = {} if experiment else sweep_findings(study.results, self.runs)
        self.findings = claim_findings(experiment, study.scale, self.runs) if experiment else [*self._by_cell.values()]
        self.verdicts = findings_table(self.findings, self.runs, experiment) if self.findings else None
        self.open_claims = open_claims(experiment.claims, study.scale, self.findings) if experiment else []
        self.paper_tables = paper_tables(experiment, self.runs) if experiment else []
        self.savings = list(savings_tables(self.runs, self.keys, suggests=not experiment))

    @cached_property
    def scores(self) -> Table:
        return scores_table(self.runs, self.keys)

    def paper(self) -> Paper | None:
        """Return the methods and results of a run or a sweep. An experiment has a page of its own instead."""
        if self.study.experiment or not self.runs:
            return None
        table = methods_table(self.study.results, self._by_cell) if self.keys else None
        return Paper(sweep_methods(self.runs, self.findings), table)

    def screen_tables(self) -> list[Table]:
        """List the tables for a terminal, with the most important last, where it stays in view."""
        single = self._single_run()
        scores = (
            [*listings(self.runs[0]), *single] if single else self.paper_tables or [sweep_table(self.study.results)]
        )
        return [*scores, *self.savings, *self.open_claims, *filter(None, [self.verdicts])]

    def page_tables(self) -> list[Table]:
        """List the tables that follow the verdicts on the page."""
        if self.study.experiment:
            return [*self.open_claims, *self.paper_tables, *self.savings, self.scores]
        return [*self.savings, self.scores, *self._heat_map(), *self._single_run()[::-1]]

    def _single_run(self) -> list[Table]:
        results = self.study.results
        if self.study.experiment or not len(results) == len(self.runs) == 1:
            return []
        traded = trade_table(results[0]) if "distilled" in results[0] else None
        return [table for table in (labels_table(results[0]), metrics_table(results[0]), traded) if table is not None]

    def _heat_map(self) -> Iterator[Table]:
        """Yield a heat map for a sweep over two keys. Its shades compare the cells of a row."""
        if len(self.keys) != 2 or not self.runs:
            return
        keys = sorted(self.keys, key=lambda key: not is_about_data(key))
        means = {values: mean_of(run.score() for run in own) for values, own in grouped(self.runs, keys).items()}
        rows, columns = (list(dict.fromkeys(values[side] for values in means)) for side in (0, 1))
        if not 1 < len(columns) <= _MOST_HEAT_MAP_COLUMNS:
            return
        cells = [[means.get((row, column)) for column in columns] for row in rows]
        sign = self.runs[0].sign
        shades = [
            [None, *(None if cell is None else sign * (cell - (mean_of(row) or 0)) for cell in row)] for row in cells
        ]
        texts = [[name, *map(number, row)] for name, row in zip(rows, cells, strict=True)]
        caption = "Blue is better than its row's mean, and orange worse."
        yield Table([keys[0], *columns], texts, 1, caption, f"Scores by {keys[0]} and {keys[1]}", shades)

    @property
    def _data_keys(self) -> Sequence[str]:
        return self.study.experiment.paired_by if self.study.experiment else list(filter(is_about_data, self.keys))

    @cached_property
    def _detailed(self) -> dict[str, Sequence[FinishedRun]]:
        """The runs shown in detail: each technique on one dataset or, with only one technique, each dataset."""
        data_keys = self._data_keys
        runs = (
            self.runs
            if set(self.keys) <= set(data_keys)
            else max(grouped(self.runs, data_keys).values(), key=len, default=[])
        )
        groups = list(grouped(runs, self.keys).items())[:_MOST_DETAILED]
        return {
            label(dict(zip(self.keys, values, strict=True))) or own[0].result["choices"]["model"]: own
            for values, own in groups
        }

    def plots(self) -> list[Plot]:
        has_curves = not self.study.experiment or "dataset.size" in self.keys or any(map(query_of, self.runs))
        curves = learning_curves(self.runs, self.keys, self._data_keys) if has_curves else ()
        figures = paper_plots(self.study.experiment, self.runs) if self.study.experiment else ()
        return [*filter(None, [differences_plot(self.findings)]), *figures, *curves, *emitted_curves(self._detailed)]

    def details(self) -> list[Details]:
        return [details(name, runs) for name, runs in self._detailed.items()]
