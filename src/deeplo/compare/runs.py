"""The two kinds of run in a comparison: one fold of one candidate, and the winner's fit on all labels."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from deeplo.core.events import Progress, Round
from deeplo.core.examples import Example, Prediction
from deeplo.core.learner import Context, Data, Fit, seeded
from deeplo.core.model import Model
from deeplo.core.records import Records
from deeplo.core.sampling import take_budget
from deeplo.core.system.files import hash_of, read_json, write_json
from deeplo.datasets.splits import Partition, Splits, folds_of
from deeplo.models.calibration import Calibrated, Calibration
from deeplo.models.ensemble import Ensemble
from deeplo.runner.job import Job
from deeplo.runner.run import Run
from deeplo.store.runs import Result
from deeplo.store.scored import Scored

ENSEMBLE = "ensemble"
_CLASSES = "classes.json"
_PROBABILITIES = "probabilities.npy"

Show = Callable[[Progress], None]


def trial_of(draw: Splits, fold: int, share: float = 1.0) -> Partition:
    """Folds are numbered from 0 through all repeats. A smaller `share` of a fold's labels is part of a larger."""
    repeat, within = divmod(fold, len(draw.folds))
    trial = folds_of(draw.whole.labelled, draw.task, len(draw.folds), draw.seed, repeat)[within]
    if share == 1:
        return trial
    budget = round(share * sum(map(draw.task.cost, trial.labelled)))
    taken = take_budget(trial.labelled, draw.task, budget, seeded(draw.seed, f"curve {fold}"))[0]
    return replace(trial, labelled=taken or trial.labelled[:1])


@dataclass(frozen=True)
class FoldRequest:
    candidate_job: Job
    fold: int
    share: float = 1.0
    saves_model = False

    @property
    def job(self) -> Job:
        axes = {"fold": str(self.fold + 1)} | ({} if self.share == 1 else {"share": str(self.share)})
        return replace(self.candidate_job, id=hash_of([self.candidate_job.id, axes])[:16], axes=axes)

    def execute(self, folder: Path, show: Show) -> Result:
        return _FoldRun(self, show).execute(folder, saves_model=False)


@dataclass(frozen=True)
class RefitRequest:
    """Several `members` make an ensemble. `dev` has the winner's predictions out of fold, from the first repeat."""

    members: Sequence[Job]
    calibration: Calibration | None
    dev: Scored
    saves_model = True

    @property
    def job(self) -> Job:
        first = self.members[0]
        identity = hash_of([[each.id for each in self.members], self.calibration and asdict(self.calibration)])[:16]
        if len(self.members) == 1:
            return replace(first, id=identity)
        choices = {key: first.setup.choices[key] for key in ("task", "dataset")}
        setup = replace(
            first.setup,
            choices=choices | {"model": ENSEMBLE, "strategy": "supervised"},
            libraries=sorted({library for each in self.members for library in each.setup.libraries}),
            fingerprint=hash_of([each.setup.fingerprint for each in self.members])[:8],
            device=next((each.setup.device for each in self.members if each.setup.device != "cpu"), "cpu"),
            encoders=list({one["name"]: one for each in self.members for one in each.setup.encoders}.values()),
        )
        shared = [each for each in first.overrides if all(each in other.overrides for other in self.members)]
        return replace(first, id=identity, setup=setup, overrides=shared)

    def execute(self, folder: Path, show: Show) -> Result:
        return _Refit(self, show).execute(folder, saves_model=True)


class _LastRoundOnly(Run):
    def _score_round(self, event: Round, trial: Partition, fold: int | None, spent: Sequence[Example]) -> None:
        """A comparison draws no curve over rounds, and has no time for one."""


class _FoldRun(_LastRoundOnly):
    """It is scored on its fold alone, never on test, and keeps the probabilities for ensembles and calibration."""

    def __init__(self, request: FoldRequest, show: Show) -> None:
        super().__init__(request.job, show)
        self.splits = replace(self.splits, whole=trial_of(self.splits, request.fold, request.share), folds=[])

    def _predict(self, model: Model, gold: Sequence[Example]) -> list[Prediction]:
        started = time.perf_counter()
        self._predicted = super()._predict(model, gold)
        self._predict_seconds = time.perf_counter() - started
        return self._predicted

    def execute(self, folder: Path, saves_model: bool) -> Result:
        result = super().execute(folder, saves_model)
        tables = [each.probabilities for each in self._predicted if each.probabilities is not None]
        if len(tables) == len(self._predicted) and len({each.classes for each in self._predicted}) == 1:
            write_json(folder / _CLASSES, self._predicted[0].classes)
            np.save(folder / _PROBABILITIES, np.vstack(tables).astype(np.float32), allow_pickle=False)
        return result | {"predict_seconds": round(self._predict_seconds, 3)}


def stored_predictions(folder: Path, examples: Sequence[Mapping[str, Any]]) -> list[Prediction]:
    """Those of a fold's run, given its scored `examples`."""
    labels = [label if isinstance(label := each["prediction"], str) else tuple(label) for each in examples]
    predictions = [Prediction(label, each["confidence"]) for label, each in zip(labels, examples, strict=True)]
    if not (folder / _PROBABILITIES).exists():
        return predictions
    classes, rows = tuple(read_json(folder / _CLASSES)), np.load(folder / _PROBABILITIES)
    tables = rows if isinstance(labels[0], str) else np.split(rows, np.cumsum(list(map(len, labels)))[:-1])
    return [
        replace(each, classes=classes, probabilities=table) for each, table in zip(predictions, tables, strict=True)
    ]


class _Refit(_LastRoundOnly):
    def __init__(self, request: RefitRequest, show: Show) -> None:
        super().__init__(request.job, show)
        self.request = request

    def _cross_validate(self) -> None:
        self.scored["dev"] = self.request.dev

    def _learn(self, data: Data, context: Context) -> Fit:
        fit = super()._learn(data, context)
        if others := [_LastRoundOnly(job, self.show) for job in self.request.members[1:]]:
            unscored = Partition(self.splits.whole.labelled, {})
            fit = Fit(Ensemble([fit.model, *(run._fit_and_score(unscored, None).model for run in others)]))
        calibration = self.request.calibration
        return fit if calibration is None else replace(fit, model=Calibrated(fit.model, calibration))

    def _result(self, seconds: float, records: Mapping[str, Records]) -> Result:
        members = [dict(job.setup.choices) for job in self.request.members]
        return super()._result(seconds, records) | {"dev_used_for_selection": True, "members": members}
