"""A run in which a kept model labels raw text, and a small model learns from that (Bucilua et al. 2006)."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from deeplo.core.countdown import Countdown
from deeplo.core.errors import Notice, require
from deeplo.core.events import Progress
from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.learner import Context, Data, Fit, seeded
from deeplo.core.model import Model
from deeplo.core.records import Records
from deeplo.core.sampling import in_chunks, split_groups, take_budget, without_copies_of
from deeplo.datasets.splits import Partition
from deeplo.models.calibration import Calibrated
from deeplo.models.ensemble import Ensemble
from deeplo.models.saving import load_model
from deeplo.runner.job import Components, Job
from deeplo.runner.run import Run
from deeplo.stats.bootstrap import resample
from deeplo.stats.intervals import Sample, estimate
from deeplo.store.finished import FinishedRun
from deeplo.store.runs import MODEL, Result
from deeplo.store.scored import Scored

Show = Callable[[Progress], None]

KINDS = {
    "tagging": {"tokens": 100_000, "examples": 5000},
    "treebank": {"tokens": 20_000, "examples": 1000},
    "classification": {"examples": 20_000},
    "multilabel": {"examples": 20_000},
}
"""The kinds of task that can be distilled, each with the default amount of raw text in its units."""
_CHUNK_WORDS = 2000


@dataclass(frozen=True)
class Teacher:
    """The `result` of the run that kept it, and a job that would fit each of its members again."""

    result: Result
    jobs: Sequence[Job]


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
    """Scores the teacher and the student on the same labels, which neither has learnt from.

    The kept model teaches wherever its own run shows that it was only scored on those labels. Elsewhere, as in
    folds, it would pass them on, so its technique is fitted again without them.
    """

    def __init__(self, request: DistilRequest, show: Show) -> None:
        super().__init__(request.job, show)
        self.request = request
        for job in request.teacher.jobs:
            Components.of(job.setup.config)  # which imports any plug-in that the kept model needs
        if "test" in self.splits.whole.scored:  # one fit then gives both the score and the model
            whole = replace(self.splits.whole, scored={"test": self.splits.whole.scored["test"]})
            self.splits = replace(self.splits, whole=whole, folds=[], dev_source=None)
        raw = without_copies_of(self.splits.whole.labelled, self.pool)
        require(raw, "All of the raw text is among the labelled texts. Give other text as input=FILE.", key="input")
        self.raw, rest = take_budget(raw, self.task, request.size, seeded(self.job.seed, "distil"))
        if rest:
            total = f"{sum(map(self.task.cost, raw)):,} {self.task.unit}"
            self.notices.append(Notice(f"The teacher labelled {request.size:,} of the {total}. For more, raise size."))
        kept = load_model(Path(request.teacher.result["path"], MODEL))
        self.kept = kept.model if isinstance(kept, Calibrated) else kept
        self.teacher_scored = Scored(self.task.label_type)
        self.taught: Sequence[Example] = ()
        self.seconds: dict[str, float] = {}

    def _fit_and_score(self, partition: Partition, fold: int | None) -> Fit:
        scored = [example for examples in partition.scored.values() for example in examples]
        teacher = self.kept if self._is_new_to_kept(scored) else self._refitted(partition.labelled)
        self.taught = self._by_kept if teacher is self.kept else self._labelled_by(teacher, "teacher of a fold")
        if scored:
            predicted = self._predict(teacher, scored)
            self.teacher_scored.add(scored, predicted, self.task.records(scored, predicted, partition.labelled), fold)
        fit = super()._fit_and_score(partition, fold)
        if fold is None:
            self._labelled_by(fit.model, "student")
        return fit

    def _learn(self, data: Data, context: Context) -> Fit:
        return super()._learn(data.with_train([*data.main.train, *self.taught]), context)

    def _is_new_to_kept(self, examples: Sequence[Example]) -> bool:
        run = FinishedRun(self.request.teacher.result)
        rows = (row for split in run.result["metrics"] for row in run.scored_examples(split) if row["fold"] is None)
        inputs = {row["input"] if isinstance(row["input"], str) else tuple(row["input"]) for row in rows}
        return all(example.input in inputs for example in examples)

    def _refitted(self, labelled: Sequence[Example]) -> Model:
        members = [run.fit_on(labelled).model for run in self._teacher_runs]
        return replace(self.kept, members=members) if isinstance(self.kept, Ensemble) else members[0]

    @cached_property
    def _teacher_runs(self) -> list[Run]:
        return [Run(job, self.show) for job in self.request.teacher.jobs]

    @cached_property
    def _by_kept(self) -> list[Example]:
        return self._labelled_by(self.kept, "teacher")

    def _labelled_by(self, model: Model, name: str) -> list[Example]:
        """Label the raw text, and note the time. A first example, which may load an encoder, is not timed."""
        self._predict(model, self.raw[:1])
        countdown = Countdown(self._pass_on, f"the {name} labels the text", "examples", len(self.raw))
        predictions: list[Prediction] = []
        began = time.perf_counter()
        for chunk in in_chunks(self.raw, _CHUNK_WORDS):
            predictions += [replace(each, probabilities=None, layers={}) for each in model.predict(chunk)]
            countdown.advance(len(chunk))
        self.seconds[name] = time.perf_counter() - began
        return [
            replace(example, labels={MAIN: each.label}) for example, each in zip(self.raw, predictions, strict=True)
        ]

    def _result(self, seconds: float, records: Mapping[str, Records]) -> Result:
        size = sum(map(self.task.cost, self._by_kept))
        about: dict[str, Any] = {
            "teacher": Path(self.request.teacher.result["path"]).name,
            "raw": self.task.counts(self.raw),
        }
        about |= {"teacher_choices": [dict(job.setup.choices) for job in self.request.teacher.jobs]}
        about |= {"speed": {name: round(size / self.seconds[name], 1) for name in ("teacher", "student")}}
        return super()._result(seconds, records) | {"distilled": about | self._comparison(records)}

    def _comparison(self, records: Mapping[str, Records]) -> dict[str, Any]:
        """Return the teacher's metrics, and the student's primary score minus the teacher's, with a paired interval."""
        if not records:
            return {"teacher_metrics": None, "difference": None}
        (own,), theirs = records.values(), Records(self.teacher_scored.records)
        groups = split_groups(self.teacher_scored.gold)
        student, teacher = (self.task.primary_score(each, None) for each in (own, theirs))
        difference = None
        if student is not None and teacher is not None:
            first, second = (np.array(resample(self.task, each, groups)["scores"], float) for each in (own, theirs))
            found = estimate([Sample([student - teacher], first - second, len(set(groups)))])
            low, high = found.interval() if np.isfinite(found.error) else (None, None)
            difference = {"value": found.value, "low": low, "high": high}
        return {"teacher_metrics": self.task.score(theirs), "difference": difference}
