"""A comparison's answer, as tables, plots and sentences."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

from deeplo.compare.answer import DROPPED, IN_DOUBT, REFIT_FAILED, Row, Verdict
from deeplo.compare.results import FEWEST_FOLDS
from deeplo.compare.runs import ENSEMBLE
from deeplo.core.errors import amount
from deeplo.core.system.windows import shell_words
from deeplo.labelling.batch_files import has_batches
from deeplo.report.console import how_to_predict, short
from deeplo.report.details import Details, details
from deeplo.report.exports import verdict_row
from deeplo.report.findings import about_intervals, interval_text, p_text
from deeplo.report.plots import Plot, forecast_plot
from deeplo.report.studies import Study
from deeplo.report.tables import UNDEFINED, Table, labels_table, number, signed, size_of
from deeplo.report.writing.advice import Advice
from deeplo.report.writing.methods import comparison_methods, encoders_of
from deeplo.report.writing.paper import MARKS, Paper
from deeplo.report.writing.wording import capitalised, in_words, listed, metric_name, techniques_of
from deeplo.runner.distillation import KINDS as DISTILLED_KINDS
from deeplo.store.finished import FinishedRun
from deeplo.tasks import task_named


def candidates_table(rows: Sequence[Row], metric: str, caption: str = "") -> Table:
    cells = []
    for row in rows:
        seconds = UNDEFINED if row.seconds is None else f"{row.seconds:.1f}"
        cells.append([row.name, row.state, number(row.score), str(row.folds), seconds])
    return Table(["candidate", "", metric, "folds", "seconds a fit"], cells, 2, caption, "Candidates")


_SOURCES_NAMED = 5


def duration(seconds: float) -> str:
    """Format seconds as `budget=` takes them, such as `1m30s`."""
    minutes, rest = divmod(max(round(seconds), 1), 60)
    return f"{minutes}m" * bool(minutes) + f"{rest}s" * bool(rest)


def _listed(options: Sequence[str]) -> str:
    """Format options as `model=a, b; strategy=c; dataset.related`."""
    groups = groupby((option.partition("=") for option in options), lambda parts: parts[0] + parts[1])
    return "; ".join(start + ", ".join(value for _, _, value in own) for start, own in groups)


def _sources_that_helped(run: FinishedRun) -> list[str]:
    """Name the first few sources of `strategy=transfer` that have a weight, or are marked as used."""
    rows = (row for table in run.diagnostics("listing") if table["name"] == "Sources" for row in table["rows"])
    return [name for name, _, use in rows if use not in (0, "no")][:_SOURCES_NAMED]


def _verdict_row(verdict: Verdict) -> dict[str, Any]:
    return verdict_row(verdict.finding) | {"difference": verdict.difference and round(verdict.difference, 5)}


class ComparisonReport:
    def __init__(self, study: Study) -> None:
        assert study.answer is not None
        self.study, self.answer = study, study.answer
        self.metric = metric_name(self.answer.metric)
        self.unit, self.labels = size_of(self.answer.labels)
        self.findings = [verdict.finding for verdict in self.answer.verdicts]
        self.advice = Advice(self.answer, 1 if all(run.get("higher_is_better", True) for run in study.results) else -1)

    def page_tables(self) -> list[Table]:
        return [self._candidates(with_names=True), *self._verdicts(is_narrow=False), *self._curve(), *self._left_out()]

    def screen_tables(self, is_narrow: bool) -> list[Table]:
        """List the tables for a terminal, with the most important last, where it stays in view."""
        return [*self._left_out(), self._candidates(), *self._verdicts(is_narrow), *self._curve()]

    def _left_out(self) -> Iterator[Table]:
        if rows := [[_listed(names), f"{reason.rstrip('.')}."] for reason, names in self.answer.left_out.items()]:
            yield Table(["option", "why not"], rows, 2, title="Not tried")

    def _candidates(self, with_names: bool = False) -> Table:
        caption = f"Cross-validated in {self.answer.folds} folds, repeated where in doubt."
        if any(row.state == DROPPED for row in self.answer.rows):
            caption += " Dropped ones are clearly behind the winner."
        if len({row.folds for row in self.answer.rows if row.folds}) > 1:
            caption += " All are ranked by their difference from the winner on the folds that both have."
        for row in (row for row in self.answer.rows if len(row.choices) > 1):
            caption += f" The {row.name} is {', '.join(row.members)}."
        table = candidates_table(self.answer.rows, self.metric, caption)
        if not with_names:
            return table
        names = (self.advice.name(row.name) if len(row.choices) == 1 else row.name for row in self.answer.rows)
        rows = [[capitalised(name), *cells] for name, cells in zip(names, table.rows, strict=True)]
        return replace(table, header=["candidate", "in commands", *table.header[1:]], rows=rows, text_columns=3)

    def _verdicts(self, is_narrow: bool) -> Iterator[Table]:
        rows = []
        for item in self.answer.verdicts:
            technique = item.name.removeprefix(f"{item.against} ")
            numbers = [signed(item.difference), interval_text(item.finding.estimate)]
            more = [] if is_narrow else [self.advice.labels_to_settle(item), p_text(item.finding.p_value)]
            rows.append([technique, item.against, item.finding.verdict, *numbers, *more])
        caption = f"Differences in {self.metric}, on the folds that both have. {about_intervals(self.findings)}".strip()
        if any(item.folds < FEWEST_FOLDS for item in self.answer.verdicts):
            caption += f" With fewer than {FEWEST_FOLDS} folds, a comparison is not tested."
        if len({item.name for item in self.answer.verdicts}) < len(rows):
            caption += " The last one allows for the winner having been chosen from many."
        header = ["technique", "against", "verdict", "change", "interval"]
        if rows and not self.answer.is_too_few:
            more = [] if is_narrow else [f"{self.unit} to settle it", "Holm's p"]
            yield Table([*header, *more], rows, 3, caption, "Verdicts")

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

    def summary(self) -> list[str]:
        return [*self.advice.sentences(), *self.remarks()]

    def remarks(self) -> Iterator[str]:
        answer, best = self.answer, self.study.best
        if doubt := self.advice.doubt_about_choice():
            yield doubt
        if unfit := [self.advice.name(row.name) for row in answer.rows if row.state == REFIT_FAILED]:
            yield f"Ahead on the folds, but failed in the refit on all labels: {'; '.join(unfit)}."
        if ahead := [self.advice.name(row.name) for row in answer.rows if row.leads_on_too_few]:
            yield f"Ahead of the choice, but on too few folds to be chosen: {'; '.join(ahead)}."
        if untested := [self.advice.name(item.name) for item in answer.verdicts if item.folds < FEWEST_FOLDS]:
            yield f"Ran on too few folds to be tested: {'; '.join(untested)}."
        winner, *others = (row for row in answer.rows if row.score is not None or row is answer.rows[0])
        rivals = (row.score for row in others if row.state == IN_DOUBT and row.folds == winner.folds)
        if any(self.advice.sign * ((score or 0) - (winner.score or 0)) > 0 for score in rivals):
            yield "Another candidate scored slightly better, but by too little to replace the task's default model."
        if best is not None and (helped := _sources_that_helped(FinishedRun(best))):
            yield f"The related data that it leans on most: {', '.join(helped)}."
        if best is not None and "test" in best["metrics"]:
            score, expected = best["metrics"]["test"][answer.metric], answer.expected
            is_unexpected = expected and score is not None and not expected.low <= score <= expected.high
            doubt = " That is outside the expected range: the test set may be small, or unlike your training data."
            yield f"On your test set, scored after the choice: {number(score)}.{doubt if is_unexpected else ''}"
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
        folders = [after for before, after in pairwise(words) if before in ("--config-dir", "-cd")]
        folders += [word.partition("=")[2] for word in words if word.startswith("--config-dir=")]
        has_pool = "unlabelled" in best["counts"] and any(word.startswith("dataset.train=") for word in words)
        if has_pool and self.answer.beats_trivial is not False and has_batches(task_named(best["choices"]["task"])):
            keys = [f"run={short(Path(best['path']))}", f"size={self.labels}", "output=batch.xlsx"]
            keys += [f"--config-dir={folder}" for folder in folders]
            yield f"To label more: deeplo suggest {shell_words(keys)}"
        if best.get("is_slow") and task_named(best["choices"]["task"]).kind in DISTILLED_KINDS:
            keys = [f"run={short(Path(best['path']))}", "input=RAW_TEXT", *(f"--config-dir={each}" for each in folders)]
            yield f"This model is slow on much text. To have it teach a fast one: deeplo distil {shell_words(keys)}"
        yield how_to_predict(Path(best["path"]), folders)

    def plots(self) -> list[Plot]:
        curve = self.answer.curve and replace(self.answer.curve, name=self.advice.name(self.answer.curve.name))
        forecast = curve and forecast_plot(curve, self.labels, f"labelled {self.unit}", self.metric)
        return [forecast] if forecast else []

    def about_model(self) -> str:
        if (best := self.study.best) is None:
            return ""
        parts = dict.fromkeys(part for choices in self.answer.rows[0].choices for part in techniques_of(choices))
        sentences = [f"{capitalised(part.name)}: {part.does}" for part in parts if part.does]
        sentences += [f"Its encoder is {listed(encoders)}."] if (encoders := encoders_of([best])) else []
        return " ".join([*sentences, f"It learnt from {amount(self.answer.labels)}."])

    def by_label(self) -> Table | None:
        """Tabulate the winner's cross-validated scores for each label, with how often you gave that label."""
        if (best := self.study.best) is None or (table := labels_table(best)) is None:
            return None
        caption = (
            "Precision is how often the model is right when it gives a label, and recall how many of that label's "
        )
        caption += f"cases it finds. F1 balances the two. All are cross-validated. {table.caption}"
        header = ["label", "precision", "recall", "F1", "count"]
        return replace(table, header=header, caption=caption.strip(), title="Counts, precision and recall by label")

    def paper(self) -> Paper:
        rows = [row for row in self.answer.rows if row.folds]
        verdicts = {item.name: item for item in reversed(self.answer.verdicts)}
        cells = []
        for row in rows:
            item, name = verdicts.get(row.name), self.advice.name(row.name) if len(row.choices) == 1 else row.name
            change = item and signed(item.difference) + MARKS.get(item.finding.verdict, "")
            against = self.advice.name(item.against) if item else ""
            cells.append([capitalised(name), against, number(row.score), change or ""])
        caption = f"Cross-validated {self.metric}, with the chosen model in bold. Changes are on the folds that both "
        caption += "have. † and ‡ mark significant gains and losses (5%, Holm's correction)."
        for row in (row for row in rows if len(row.choices) > 1):
            caption += f" The {row.name} combines {'; '.join(map(in_words, row.choices))}."
        if any(item.against == "guessing" for item in verdicts.values()):
            caption += " Guessing gives the model's own predictions to random examples."
        header = ["Method", "Against", capitalised(self.metric), "Change"]
        table = Table(header, cells, 2, caption, "Results", bold=frozenset({(0, 2)}))
        return Paper(comparison_methods(self.answer, self.advice, self.study.results, self.study.best), table)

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
