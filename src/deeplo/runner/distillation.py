"""A run in which a kept model labels raw text, and a small model learns from that (Bucilua et al. 2006)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from deeplo.core.errors import Notice, require
from deeplo.core.events import Progress
from deeplo.core.examples import Example
from deeplo.core.learner import Context, Data, Fit, seeded
from deeplo.core.model import Model
from deeplo.core.records import Record, Records
from deeplo.core.sampling import split_groups, take_budget, without_copies_of
from deeplo.datasets.splits import Partition, SimulatedAnnotator
from deeplo.runner.job import Job
from deeplo.runner.run import Run
from deeplo.runner.teacher import Teacher, labelled_by, speed
from deeplo.stats.bootstrap import resample
from deeplo.stats.intervals import Sample, estimate
from deeplo.store.runs import Result

Show = Callable[[Progress], None]

KINDS = {
    "tagging": {"tokens": 100_000, "examples": 5000},
    "treebank": {"tokens": 20_000, "examples": 1000},
    "classification": {"examples": 20_000},
    "multilabel": {"examples": 20_000},
}
"""The kinds of task that can be distilled, each with the default amount of raw text in its units."""


@dataclass(frozen=True)
class DistilRequest:
    """`job` is the student's, with the raw text as its pool. The teacher labels at most `size` of that."""

    teacher: Teacher
    size: int
    job: Job
    saves_model: bool

    def execute(self, folder: Path, show: Show) -> Result:
        return _Distillation(self, show).execute(folder, self.saves_model)


class _Distillation(Run):
    """Scores the teacher, the student and the student's model alone on the same labels, which none has learnt from.

    The kept model teaches wherever it may be scored. Elsewhere, as in folds, it would pass the scored labels on, so
    its technique is fitted again without them.
    """

    def __init__(self, request: DistilRequest, show: Show) -> None:
        super().__init__(request.job, show)
        self.teacher = request.teacher
        if "test" in self.splits.whole.scored:  # one fit then gives both the score and the model
            whole = replace(self.splits.whole, scored={"test": self.splits.whole.scored["test"]})
            self.splits = replace(self.splits, whole=whole, folds=[], dev_source=None)
        raw = list({each.input: each for each in without_copies_of(self.splits.whole.labelled, self.pool)}.values())
        require(raw, "All of the raw text is among the labelled texts. Give other text as input=FILE.", key="input")
        self.raw, rest = take_budget(raw, self.task, request.size, seeded(self.job.seed, "distil"))
        if rest:
            total = f"{sum(map(self.task.cost, raw)):,} {self.task.unit}"
            self.notices.append(Notice(f"The teacher labelled {request.size:,} of the {total}. For more, raise size."))
        self.about: dict[str, Any] = {
            "teacher": Path(self.teacher.result["path"]).name,
            "teacher_choices": [dict(job.setup.choices) for job in self.teacher.jobs],
            "raw": self.task.counts(self.raw),
            "speed": {"teacher": speed(self.teacher.kept, self.raw, self.task.cost)},
        }
        self.taught: Sequence[Example] = ()
        self.others: dict[str, list[Record]] = {"teacher": [], "alone": []}

    def _fit_and_score(self, partition: Partition, fold: int | None) -> Fit:
        scored = [example for examples in partition.scored.values() for example in examples]

        def score(name: str, model: Model) -> None:
            self.others[name] += self.task.records(scored, self._predict(model, scored), partition.labelled)

        if is_kept := self.teacher.may_be_scored_on(scored):
            teacher = self.teacher.kept
            self.taught = self.teacher.labelled_by_kept(self.raw, self.task.label_type, self._pass_on)
        else:
            teacher = self.teacher.refitted(partition.labelled, self.show)
            self.taught = labelled_by(teacher, self.raw, self._pass_on)
        if scored:
            score("teacher", teacher)
        if scored and partition.labelled:
            data = self._data(partition, SimulatedAnnotator(()))
            score("alone", super()._learn(data, Context(self.job.seed, self._pass_on)).model)
        fit = super()._fit_and_score(partition, fold)
        if fold is None:
            self.about["is_refitted"] = not is_kept
            self.about["speed"]["student"] = speed(fit.model, self.raw, self.task.cost)
        return fit

    def _learn(self, data: Data, context: Context) -> Fit:
        return super()._learn(data.with_train([*data.main.train, *self.taught]), context)

    def _result(self, seconds: float, records: Mapping[str, Records]) -> Result:
        metrics = {
            f"{name}_metrics": self.task.score(Records(own)) if own else None for name, own in self.others.items()
        }
        about = self.about | metrics | {"difference": self._difference(*records.items()) if records else None}
        return super()._result(seconds, records) | {"distilled": about}

    def _difference(self, scored: tuple[str, Records]) -> dict[str, float | None] | None:
        """Return the student's primary score minus the teacher's, with a paired interval if their errors differ."""
        both, groups = (scored[1], Records(self.others["teacher"])), split_groups(self.scored[scored[0]].gold)
        student, teacher = (self.task.primary_score(each, None) for each in both)
        if student is None or teacher is None:
            return None
        first, second = (np.array(resample(self.task, each, groups)["scores"], float) for each in both)
        found = estimate([Sample([student - teacher], first - second, len(set(groups)))])
        low, high = found.interval() if 0 < found.error < np.inf else (None, None)
        return {"value": found.value, "low": low, "high": high}
