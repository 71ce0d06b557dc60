"""Ends a comparison: builds ensembles, chooses the winner, refits it on all labels, and forms the answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from deeplo.compare.answer import REFIT_FAILED, Answer
from deeplo.compare.choice import best_by_layer, corrected_score, dilutes, ensemble, gives_labels, may_combine
from deeplo.compare.curve import SHARES, joined, learning_curve
from deeplo.compare.findings import rows_of, verdicts_of, withheld
from deeplo.compare.proposals import left_out
from deeplo.compare.race import REPORT_SECONDS, Race
from deeplo.compare.request import GROUPS
from deeplo.compare.results import CandidateResults, Fold
from deeplo.compare.runs import FoldRequest, RefitRequest, trial_of
from deeplo.compare.search_space import Combination
from deeplo.core.errors import InputError, Notice
from deeplo.core.examples import Example
from deeplo.core.task import Task
from deeplo.models.calibration import Calibration
from deeplo.store.runs import Result
from deeplo.store.scored import Scored

_SLIGHT_OVERTIME = 10  # seconds


def is_too_few(labelled: Sequence[Example], task: Task) -> bool:
    """Return whether there are fewer than 30 examples, or fewer than 15 for sentences with at least 300 tokens."""
    return len(labelled) < (15 if task.counts(labelled).get("tokens", 0) >= 300 else 30)


class Conclusion:
    """Chooses the winner from the folds alone. The test set is first used in `finish`, by the refit."""

    def __init__(self, race: Race) -> None:
        self.race = race
        scorer, drawn = race.scorer, race.draw
        if not (eligible := dict(race.eligible())):
            errors = [result["input_error"] for result in race.results.values() if "input_error" in result]
            failure = next((f" {run['error']}" for run in race.results.values() if "error" in run), "")
            raise InputError(**errors[0]) if errors else InputError(f"No candidate finished a fold.{failure}")
        self._shortlist = race.shortlist(eligible)
        ensembles = self._ensembles() if all(map(scorer.whole_repeats, eligible)) else []
        self._candidates = [*race.candidates, *ensembles]
        self._eligible = eligible | {group: folds for group in ensembles if (folds := scorer.whole_repeats(group))}
        self.winner = scorer.best(self._eligible)
        self._refits: list[Result] = []
        verdicts, beats_trivial = verdicts_of(race, self._candidates, self.winner)
        too_few = is_too_few(drawn.whole.labelled, drawn.task)
        self.answer = Answer(
            metric=drawn.task.primary,
            labels=drawn.task.counts(drawn.whole.labelled),
            folds=scorer.folds,
            rows=rows_of(race, self._candidates, self._eligible),
            verdicts=withheld(verdicts) if too_few or beats_trivial is False else verdicts,
            is_too_few=too_few,
            beats_trivial=beats_trivial,
            ending="settled" if race.is_settled else "budget",
            budget=race.clock.budget,
            test="jackknife",
            default=next((own.name for own in eligible if own.name == scorer.default), None),
        )

    def interrupt(self) -> None:
        self.answer = replace(self.answer, ending="interrupted")

    def overtime(self) -> float:
        """Return the seconds by which the refit and testing will probably overrun the budget, or 0 if only slightly."""
        race = self.race
        members = self._shortlist[: len(self.winner.specs)]
        over = race.refit_seconds(members) + race.test_seconds(members) - race.clock.left
        return over if over > _SLIGHT_OVERTIME else 0.0

    def finish(self, show: Callable[[], None]) -> None:
        """Refit the winner, or the next best if that fails. If every refit fails, report the first winner."""
        self._refit(show)
        first = self.answer
        while self.answer.best is None and self._fall_back():
            self._refit(show)
        if self.answer.best is None:
            self.answer = replace(first, seconds=self.answer.seconds)

    def results(self) -> list[Result]:
        """List every run, the refit last. Earlier runs that refused their input appear only in the notes."""
        earlier = [*self.race.results.values(), *self._refits[:-1]]
        return [*(run for run in earlier if "input_error" not in run), *self._refits[-1:]]

    def notes(self) -> list[str]:
        notes = [
            f"{Combination(*(run['choices'].get(group, 'none') for group in GROUPS))} failed{when}: {run['error']}"
            for runs, when in ((self.race.results.values(), ""), (self._refits, " in its refit"))
            for run in runs
            if run["status"] == "failed"
        ]
        if by_other_code := sum(Path(run["path"] or key).stem != key for key, run in self.race.results.items()):
            notes.append(f"{by_other_code:,} runs were made by other code or library versions (reuse=any).")
        return list(dict.fromkeys([*notes, *(note for run in self._refits for note in run.get("warnings", ()))]))

    def _ensembles(self) -> list[CandidateResults]:
        race = self.race
        seconds = race.clock.left
        sizes = range(2, len(self._shortlist) + 1) if gives_labels(race.draw) else ()
        groups = [self._shortlist[:size] for size in sizes if may_combine(self._shortlist[:size], race.scorer)]
        in_time = [members for members in groups if race.refit_seconds(members) + race.test_seconds(members) < seconds]
        by_layer = best_by_layer(in_time[-1], race.scorer, race.draw) if in_time else []
        return [*(ensemble(members, race.draw) for members in in_time if not dilutes(members, race.scorer)), *by_layer]

    def _fall_back(self) -> bool:
        """Promote the next best, unless it is trivial. Ensembles are skipped: they may contain the failed model."""
        race, failed = self.race, self.winner
        failed.stopped = REFIT_FAILED
        eligible = race.scorer.eligible(other for other in race.candidates if other.stopped != REFIT_FAILED)
        if not eligible or (next_best := race.scorer.best(eligible)).is_trivial:
            return False
        self._eligible, self.winner = dict(eligible), next_best
        self.answer = replace(self.answer, rows=rows_of(race, self._candidates, eligible))
        race.emit(Notice(f"The refit of {failed.name} failed. Refitting {next_best.name}, the next best."))
        return True

    def _refit(self, show: Callable[[], None]) -> None:
        """Refit the winner, and meanwhile measure its learning curve (for an ensemble, its best member's)."""
        race, pool = self.race, self.race.pool
        subject = self._shortlist[0] if len(self.winner.specs) > 1 else self.winner
        by_share = {1.0: subject} | {share: replace(subject, folds={}) for share in SHARES}
        folds = sorted(subject.folds)[: race.scorer.folds] if self._has_curve() else []
        waiting = [FoldRequest(subject.spec.job, fold, share) for fold in folds for share in SHARES]

        def take(request: FoldRequest | RefitRequest, result: Result | None) -> None:
            if result is None:
                return
            if isinstance(request, RefitRequest):
                self._refits.append(result | {"overrides": [*request.job.overrides], "axes": {}})
                if result["status"] == "done":
                    self.answer = replace(self.answer, best=Path(result["path"]).name)
                else:
                    waiting.clear()
            elif result["status"] == "done":
                by_share[request.share].folds[request.fold] = Fold.of(race.note(request, result), race.scorer.task)

        try:
            pool.start(self._refit_request())
            self.answer = replace(
                self.answer,
                expected=corrected_score(race.scorer, self._eligible, race.draw),
                left_out=left_out(race.space, race.candidates),
            )
            while waiting or pool.under_way:
                while waiting and pool.has_room:
                    request = waiting.pop(0)
                    seconds = race.clock.left - REPORT_SECONDS
                    if result := race.stored(request):
                        take(request, result)
                    elif subject.seconds * request.share < seconds:
                        pool.start(request, seconds)
                show()
                for finished in pool.finished():
                    take(*finished)
        finally:
            pool.cancel()
            self._add_curve(by_share)

    def _has_curve(self) -> bool:
        """Return whether a curve is useful. A language model's is not, as its vocabulary grows with its text."""
        answer = self.answer
        is_pointless = answer.is_too_few or answer.beats_trivial is False or not gives_labels(self.race.draw)
        return not is_pointless and answer.ending != "interrupted"

    def _add_curve(self, by_share: Mapping[float, CandidateResults]) -> None:
        race, expected = self.race, self.answer.expected
        curve = learning_curve(race.scorer, race.draw, by_share)
        if curve and expected:
            curve, expected = joined(curve, expected, race.draw.task.score_range)
        self.answer = replace(self.answer, expected=expected, curve=curve, seconds=race.clock.spent)

    def _refit_request(self) -> RefitRequest:
        """Build the refit. Calibration uses the first repeat, in which each example was predicted once."""
        drawn, winner = self.race.draw, self.winner
        numbers = self._eligible[winner][: self.race.scorer.folds]
        trials = {number: trial_of(drawn, number) for number in numbers}
        calibration, dev = None, Scored(drawn.task.label_type)
        if gives_labels(drawn):
            predictions = [guess for number in numbers for guess in winner.folds[number].predictions]
            gold = [example.label for trial in trials.values() for example in trial.scored["dev"]]
            calibration = Calibration.fitted(drawn.task.label_type, predictions, gold)
        for number, trial in trials.items():
            fold = winner.folds[number]
            predicted = list(map(calibration, fold.predictions)) if calibration else fold.predictions
            dev.add(trial.scored["dev"], predicted, fold.records, number % self.race.scorer.folds + 1)
        return RefitRequest([spec.job for spec in winner.specs], calibration, dev, winner.by_layer)
