"""One comparison, from the labels to the refitted winner."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from deeplo.data.errors import InputError, require
from deeplo.data.examples import Corpus, Example
from deeplo.data.task import Task
from deeplo.datasets.draw import Draw, draw
from deeplo.models.calibration import Calibration
from deeplo.study.compare.answer import Answer
from deeplo.study.compare.choice import corrected_score, ensemble, gives_labels, may_combine
from deeplo.study.compare.curve import SHARES, learning_curve
from deeplo.study.compare.field import Candidate, Field, setting
from deeplo.study.compare.findings import rows_of, verdicts_of, withheld
from deeplo.study.compare.proposals import left_out
from deeplo.study.compare.race import Race
from deeplo.study.compare.request import GROUPS
from deeplo.study.compare.runs import FoldOrder, RefitOrder, trial_of
from deeplo.study.compare.standings import Fold, Standing
from deeplo.study.job import Components
from deeplo.study.scored import Scored
from deeplo.study.store import Result

FOLDS = 5
_OVERTIME = 0.1  # of the budget, for an ensemble's refit or a curve that would otherwise be lost
_TICK_SECONDS = 0.25
# With all of a large pool or noisy corpus, one fold would take the whole budget.
_SIZES_OF_EXTRA_DATA = ("strategy.pool_size", "strategy.noisy_size")
_EXTRA_TIMES_LABELS, _LEAST_EXTRA = 15, {"tokens": 5000, "examples": 2000}


def on_folds(field: Field, corpora: Mapping[str, Corpus]) -> tuple[Field, Draw, str]:
    """The field with its folds set, the draw that all its runs share, and a sentence on what becomes of dev."""
    job = field.default_job
    dataset = (components := Components.of(job.setup.config)).dataset
    task = dataset.task_for(components.task)
    has_one_class = task.kind == "classification" and len(task.label_counts(corpora["train"].examples)) == 1
    require(not has_one_class, "Every example has the same label, so there is nothing to learn. Add some of another.")
    keys: dict[str, Any] = {}
    about_dev = ""
    if "dev" in corpora and dataset.dev_size is None and not dataset.train_on_dev:
        keys = {"train_on_dev": True} if dataset.size is None else {"dev_size": 0}
        about_dev = (
            "Dev has joined train." if dataset.size is None else "Dev is not used, as dataset.size limits the labels."
        )
    if dataset.folds is None:
        message = "There is only one distinct example, and a comparison needs some to score on. Label more."
        require(len({example.group for example in corpora["train"].examples}) > 1, message)
        labelled = draw(replace(dataset, folds=2, **keys), corpora, task, job.seed).whole.labelled
        keys["folds"] = min(FOLDS, len({example.group for example in labelled}))
    field = field.with_settings(**{f"dataset.{key}": value for key, value in keys.items()})
    drawn = draw(Components.of(field.default_job.setup.config).dataset, corpora, task, job.seed)
    most = max(_EXTRA_TIMES_LABELS * sum(map(task.cost, drawn.whole.labelled)), _LEAST_EXTRA[task.unit])
    field.defaults = [setting(key, most) for key in _SIZES_OF_EXTRA_DATA]
    return field, drawn, about_dev


def is_too_few(labelled: Sequence[Example], task: Task) -> bool:
    """Under 30 texts or words; sentences may be half as many if they have 300 tokens."""
    return len(labelled) < (15 if task.counts(labelled).get("tokens", 0) >= 300 else 30)


class Conclusion:
    """The choice is made here, on the folds alone. Only `finish` comes near the test set."""

    def __init__(self, race: Race, is_interrupted: bool) -> None:
        self.race, self.is_interrupted = race, is_interrupted
        judge, drawn = race.judge, race.draw
        if not (basis := dict(race.basis())):
            errors = [result["input_error"] for result in race.results.values() if "input_error" in result]
            failure = next((f" {each['error']}" for each in race.results.values() if "error" in each), "")
            raise InputError(**errors[0]) if errors else InputError(f"No candidate finished a fold.{failure}")
        self.singles = race.team(basis)
        ensembles = self._ensembles() if all(map(judge.whole_repeats, basis)) else []
        self.basis = basis | {each: folds for each in ensembles if (folds := judge.whole_repeats(each))}
        self.winner = judge.best(self.basis)
        standings = [*race.standings, *ensembles]
        verdicts, beats_trivial = verdicts_of(race, standings, self.winner)
        too_few = is_too_few(drawn.whole.labelled, drawn.task)
        self.answer = Answer(
            drawn.task.primary,
            drawn.task.counts(drawn.whole.labelled),
            judge.folds,
            rows_of(race, standings, self.basis),
            withheld(verdicts) if too_few or beats_trivial is False else verdicts,
            None,
            too_few,
            beats_trivial,
            {},
            "interrupted" if is_interrupted else "settled" if race.is_settled else "budget",
            race.clock.budget,
        )
        self.refit: Result | None = None

    def _ensembles(self) -> list[Standing]:
        race = self.race
        seconds = max(race.clock.left, race.test_seconds(self.singles[:1])) + _OVERTIME * race.clock.budget
        teams = [self.singles[:size] for size in range(2, len(self.singles) + 1)] if gives_labels(race.draw) else []
        teams = [team for team in teams if may_combine(team, race.judge)]
        return [
            ensemble(team, race.draw) for team in teams if race.refit_seconds(team) + race.test_seconds(team) < seconds
        ]

    def overtime(self) -> float:
        """The seconds by which the refit and the test set are likely to overrun the budget, if that is notable."""
        race = self.race
        members = self.singles[: len(self.winner.entries)]
        over = race.refit_seconds(members) + race.test_seconds(members) - race.clock.left
        return over if over > max(_OVERTIME * race.clock.budget, 10) else 0.0

    def finish(self, show: Callable[[], None]) -> None:
        """Refit the winner, and meanwhile measure its learning curve; for an ensemble, that of its best member."""
        race, crew = self.race, self.race.crew
        subject = self.singles[0] if len(self.winner.entries) > 1 else self.winner
        by_share = {1.0: subject} | {share: replace(subject, folds={}) for share in SHARES}
        # A language model's vocabulary grows with its text, so its scores at two sizes cannot be compared.
        is_pointless = self.answer.is_too_few or self.answer.beats_trivial is False or not gives_labels(race.draw)
        has_curve = not (is_pointless or self.is_interrupted)
        folds = [fold for fold in sorted(subject.folds)[: race.judge.folds] if has_curve]
        waiting = [FoldOrder(subject.entry.job, fold, share) for fold in folds for share in SHARES]

        def take(order: FoldOrder | RefitOrder, result: Result | None) -> None:
            if isinstance(order, RefitOrder):
                self.refit = result and result | {"overrides": [*order.job.overrides], "axes": {}}
            elif result is not None and result["status"] == "done":
                by_share[order.share].folds[order.fold] = Fold.of(race.note(order, result))

        try:
            crew.start(self._refit_order())
            self.answer = replace(
                self.answer,
                expected=corrected_score(race.judge, self.basis, race.draw),
                left_out=left_out(race.field, race.standings),
            )
            while waiting or crew.under_way:
                while waiting and crew.has_room:
                    order = waiting.pop(0)
                    seconds = race.clock.left + _OVERTIME * race.clock.budget * (order.fold in folds[:2])
                    if result := race.stored(order):
                        take(order, result)
                    elif subject.seconds * order.share < seconds:
                        crew.start(order, seconds)
                show()
                for finished in crew.finished(_TICK_SECONDS) if crew.under_way else ():
                    take(*finished)
        finally:
            crew.drop_orders()
            is_done = self.refit is not None and self.refit["status"] == "done"
            curve, expected = learning_curve(race.judge, race.draw, by_share), self.answer.expected
            if curve and expected:  # the folds learnt from fewer labels than the refit did
                high = min(expected.high + curve.with_all - curve.scores[-1], race.draw.task.score_range[1])
                expected = replace(expected, high=high)
            self.answer = replace(
                self.answer,
                expected=expected,
                seconds=race.clock.spent,
                curve=curve,
                best=Path(self.refit["path"]).name if self.refit and is_done else None,
            )

    def results(self) -> list[Result]:
        """Every run, the refit last. One that found its input wrong is no failure of the comparison, but a note."""
        runs = [*self.race.results.values(), *filter(None, [self.refit])]
        return [run for run in runs if "input_error" not in run or run is self.refit]

    def notes(self) -> list[str]:
        runs = [*self.race.results.values(), *filter(None, [self.refit])]
        failures = [
            f"{Candidate(*(run['choices'].get(group, 'none') for group in GROUPS))} failed: {run['error']}"
            for run in runs
            if run["status"] == "failed"
        ]
        if by_other_code := sum(Path(run["path"] or key).stem != key for key, run in self.race.results.items()):
            failures.append(f"{by_other_code:,} runs were made by other code or library versions (reuse=any).")
        return list(dict.fromkeys([*failures, *(self.refit or {}).get("warnings", ())]))

    def _refit_order(self) -> RefitOrder:
        """Calibration learns from the first repeat, in which each example was predicted once."""
        drawn, winner = self.race.draw, self.winner
        numbers = self.basis[winner][: self.race.judge.folds]
        trials = {number: trial_of(drawn, number) for number in numbers}
        calibration, dev = None, Scored()
        if gives_labels(drawn):
            predictions = [each for number in numbers for each in winner.folds[number].predictions]
            gold = [example.label for trial in trials.values() for example in trial.scored["dev"]]
            calibration = Calibration.fitted(predictions, gold)
        for number, trial in trials.items():
            fold = winner.folds[number]
            predicted = list(map(calibration, fold.predictions)) if calibration else fold.predictions
            dev.add(trial.scored["dev"], predicted, fold.records, number % self.race.judge.folds + 1)
        return RefitOrder([entry.job for entry in winner.entries], calibration, dev)
