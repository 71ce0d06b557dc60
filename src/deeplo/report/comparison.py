"""A comparison's answer, as tables, plots and sentences."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

from deeplo.compare.answer import DROPPED, REFIT_FAILED, Row, Verdict
from deeplo.compare.runs import ENSEMBLE
from deeplo.core.errors import amount
from deeplo.core.system.windows import shell_words
from deeplo.labelling.batch_files import has_batches
from deeplo.report.console import how_to_predict
from deeplo.report.details import Details, details
from deeplo.report.exports import finding_row
from deeplo.report.findings import interval_text, p_text, signed
from deeplo.report.plots import Plot, differences_plot, forecast_plot
from deeplo.report.studies import Study
from deeplo.report.tables import UNDEFINED, Table, number, size_of
from deeplo.stats.verdicts import HELPS, HURTS
from deeplo.store.finished import FinishedRun
from deeplo.tasks import task_named


def candidates_table(rows: Sequence[Row], metric: str, caption: str = "") -> Table:
    cells = []
    for row in rows:
        seconds = UNDEFINED if row.seconds is None else f"{row.seconds:.1f}"
        cells.append([row.name, row.state, number(row.score), str(row.folds), seconds])
    return Table(["candidate", "", metric, "folds", "seconds a fit"], cells, 2, caption, "Candidates")


def duration(seconds: float) -> str:
    """Format seconds as `budget=` takes them, such as `1m30s`."""
    minutes, rest = divmod(max(round(seconds), 1), 60)
    return f"{minutes}m" * bool(minutes) + f"{rest}s" * bool(rest)


def _listed(options: Sequence[str]) -> str:
    """Format options as `model=a, b; strategy=c`."""
    groups = groupby(options, lambda option: option.partition("=")[0])
    return "; ".join(f"{group}={', '.join(item.partition('=')[2] for item in own)}" for group, own in groups)


def _verdict_row(verdict: Verdict) -> dict[str, Any]:
    return finding_row(verdict.finding) | {"difference": verdict.difference and round(verdict.difference, 5)}


class ComparisonReport:
    def __init__(self, study: Study) -> None:
        assert study.answer is not None
        self.study, self.answer = study, study.answer
        self.metric = self.answer.metric.replace("_", " ")
        self.unit, self.labels = size_of(self.answer.labels)
        self.findings = [verdict.finding for verdict in self.answer.verdicts]

    def page_tables(self) -> list[Table]:
        return [*self._verdicts(is_narrow=False), self._candidates(), *self._curve(), *self._left_out()]

    def screen_tables(self, is_narrow: bool) -> list[Table]:
        """List the tables for a terminal, with the most important last, where it stays in view."""
        return [*self._left_out(), self._candidates(), *self._verdicts(is_narrow), *self._curve()]

    def _left_out(self) -> Iterator[Table]:
        if rows := [[_listed(names), f"{reason.rstrip('.')}."] for reason, names in self.answer.left_out.items()]:
            yield Table(["option", "why not"], rows, 2, title="Not tried")

    def _candidates(self) -> Table:
        caption = f"Cross-validated in {self.answer.folds} folds, repeated where in doubt."
        if any(row.state == DROPPED for row in self.answer.rows):
            caption += " Dropped ones are clearly behind the winner."
        if len({row.folds for row in self.answer.rows if row.folds}) > 1:
            caption += " All are ranked by their difference from the winner on the folds that both have."
        for row in (row for row in self.answer.rows if len(row.choices) > 1):
            caption += f" The {row.name} is {', '.join(row.members)}."
        return candidates_table(self.answer.rows, self.metric, caption)

    def _verdicts(self, is_narrow: bool) -> Iterator[Table]:
        rows = []
        for item in self.answer.verdicts:
            technique = item.name.removeprefix(f"{item.against} ")
            seconds = f"{item.extra_seconds:+z.1f}"
            numbers = [signed(item.difference), interval_text(item.finding.estimate), seconds]
            more = [] if is_narrow else [p_text(item.finding.p_value), str(item.folds)]
            rows.append([technique, item.against, item.finding.verdict, *numbers, *more])
        caption = f"Differences in {self.metric} and in the seconds of a fit, on the folds that both have. An interval "
        caption += "takes three folds. A verdict also allows for how many comparisons there are"
        has_winners_row = len({item.name for item in self.answer.verdicts}) < len(rows)
        caption += ", and the last one for the winner having been chosen from many." if has_winners_row else "."
        header = ["technique", "against", "verdict", "change", "95% interval", "secs"]
        if rows and not self.answer.is_too_few:
            yield Table([*header, *([] if is_narrow else ["Holm's p", "folds"])], rows, 3, caption, "Verdicts")

    def _curve(self) -> Iterator[Table]:
        if (curve := self.answer.curve) is not None:
            rows = [
                [f"{size:,.0f}", "measured", number(score)]
                for size, score in zip(curve.sizes, curve.scores, strict=True)
            ]
            rows.append([f"{self.labels:,} (yours)", "extrapolated", number(curve.with_all)])
            rows.append([f"{2 * self.labels:,}", "extrapolated", number(curve.with_all + curve.gain)])
            caption = f"Of {curve.name}, on {curve.folds} fold{'s' * (curve.folds > 1)}."
            if round(curve.shift, 3):
                caption += f" All scores are moved by {signed(curve.shift)}, to the winner's corrected score."
            yield Table([f"labelled {self.unit}", "", self.metric], rows, 2, caption, "Learning curve")

    def summary(self) -> Iterator[str]:
        answer, best = self.answer, self.study.best
        if answer.is_too_few:
            yield f"{amount(answer.labels)} are too few to tell techniques apart. Label more."
        elif answer.beats_trivial is False:
            yield "Nothing beats the trivial baseline on these folds. Check that the labels belong to the inputs."
        for verdict in (HELPS, HURTS):
            own = (item for item in answer.verdicts if item.finding.verdict == verdict)
            if gains := [f"{item.name}, {signed(item.difference)} against {item.against}" for item in own]:
                yield f"{verdict.capitalize()}: {'; '.join(gains)}."
        if unfit := [row.name for row in answer.rows if row.state == REFIT_FAILED]:
            yield f"Ahead on the folds, but failed in the refit on all labels: {'; '.join(unfit)}."
        winner, expected = f"Best: {answer.rows[0].name}.", answer.expected
        if expected is not None and not answer.is_too_few:
            winner += f" Expect {self.metric} {number(expected.value)} (95% interval {number(expected.low)} to "
            winner += f"{number(expected.high)}), corrected for having been chosen."
        yield winner
        if ahead := [row.name for row in answer.rows if row.leads_on_too_few]:
            yield f"Ahead of it, but on too few folds to be chosen: {'; '.join(ahead)}."
        if best is not None and "test" in best["metrics"]:
            yield f"On test, scored after the choice: {number(best['metrics']['test'][answer.metric])}."
        if answer.curve is not None:
            yield f"Twice the labels would give about {signed(answer.curve.gain)}. That is an extrapolation."
        longer = duration(3 * max(answer.budget, 60 * math.ceil(answer.seconds / 80)))
        took = f"It took {duration(answer.seconds)}"
        yield {
            "settled": f"{took}, and more time would change little.",
            "budget": f"{took}. With budget={longer} it goes on from here.",
            "interrupted": "It was interrupted. The same command goes on from here.",
        }[answer.ending]

    def next_steps(self) -> Iterator[str]:
        if (best := self.study.best) is None:
            if self.answer.ending == "interrupted":
                yield f"The winner was not refitted. To go on: {shell_words(self.study.command)}"
            else:
                yield "No model was kept: the winner failed in its refit, and no other could take its place."
            return
        words = self.study.command
        kept = [word for word in words if word.startswith(("task=", "dataset.train=", "dataset.unlabelled="))]
        if (
            len(kept) == 3
            and self.answer.beats_trivial is not False
            and has_batches(task_named(best["choices"]["task"]))
        ):
            yield f"To label more: deeplo suggest {shell_words(kept)} size={self.labels} output=batch.xlsx"
        folders = [after for before, after in pairwise(words) if before in ("--config-dir", "-cd")]
        folders += [word.partition("=")[2] for word in words if word.startswith("--config-dir=")]
        yield how_to_predict(Path(best["path"]), folders)

    def plots(self) -> list[Plot]:
        curve = self.answer.curve
        forecast = curve and forecast_plot(curve, self.labels, f"labelled {self.unit}", self.metric)
        return [plot for plot in (differences_plot(self.findings), forecast) if plot]

    def details(self) -> list[Details]:
        return [details(self.answer.rows[0].name, [FinishedRun(best)]) for best in [self.study.best] if best]

    def candidate_rows(self) -> list[dict[str, Any]]:
        """List each candidate with its first verdict, for `results.csv` and the DataFrame."""
        verdicts = {item.name: item for item in reversed(self.answer.verdicts)}
        rows = []
        for row in self.answer.rows:
            choices = row.choices[0] if len(row.choices) == 1 else dict.fromkeys(row.choices[0]) | {"model": ENSEMBLE}
            cells = {"candidate": row.name, **choices, "state": row.state, "score": row.score, "folds": row.folds}
            verdict = verdicts.get(row.name)
            judged = {"against": verdict.against} | _verdict_row(verdict) if verdict else {}
            names = ("against", "verdict", "difference", "low", "high", "p")
            rows.append(cells | {"seconds": row.seconds} | {name: judged.get(name) for name in names})
        return rows

    def verdict_rows(self) -> list[dict[str, Any]]:
        return list(map(_verdict_row, self.answer.verdicts))

    def json(self) -> dict[str, Any]:
        answer, best = self.answer, self.study.best
        return {
            "best": best and best["path"],
            "expected": answer.expected and asdict(answer.expected),
            "twice_the_labels": answer.curve and answer.curve.gain,
            "too_few": answer.is_too_few,
            "beats_trivial": answer.beats_trivial,
        }
