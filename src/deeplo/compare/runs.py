"""The two kinds of run in a comparison: one fold of one candidate, and the winner's fit on all labels."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from deeplo.core.events import Progress, Round
from deeplo.core.examples import Example, Prediction
from deeplo.core.labels.base import LabelType
from deeplo.core.learner import Context, Data, Fit, Offers, seeded
from deeplo.core.model import Model
from deeplo.core.records import Records
from deeplo.core.sampling import take_budget
from deeplo.core.system.files import hash_of
from deeplo.datasets.splits import Partition, Splits, folds_of
from deeplo.models.calibration import Calibrated, Calibration
from deeplo.models.ensemble import Ensemble
from deeplo.runner.job import Components, Job
from deeplo.runner.run import Run
from deeplo.store.runs import Result
from deeplo.store.scored import Scored, write_probabilities

ENSEMBLE = "ensemble"

Show = Callable[[Progress], None]


def trial_of(draw: Splits, fold: int, share: float = 1.0) -> Partition:
    """Return one fold's data. Folds count from 0 across repeats, and a smaller `share` is a subset of a larger."""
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
    """The fit on all labels. Several `members` make an ensemble; `dev` has the first repeat's held-out predictions."""

    members: Sequence[Job]
    calibration: Calibration | None
    dev: Scored
    by_layer: LabelType | None = None
    saves_model = True

    @property
    def job(self) -> Job:
        first = self.members[0]
        choice = [
            self.calibration and self.calibration.parameters,
            *([self.by_layer.settings()] if self.by_layer else []),
        ]
        identity = hash_of([[job.id for job in self.members], *choice])[:16]
        if len(self.members) == 1:
            return replace(first, id=identity)
        choices = {key: first.setup.choices[key] for key in ("task", "dataset")}
        setup = replace(
            first.setup,
            choices=choices | {"model": ENSEMBLE, "strategy": "supervised"},
            libraries=sorted({library for job in self.members for library in job.setup.libraries}),
            fingerprint=hash_of([job.setup.fingerprint for job in self.members])[:8],
            device=next((job.setup.device for job in self.members if job.setup.device != "cpu"), "cpu"),
            encoders=list({one["name"]: one for job in self.members for one in job.setup.encoders}.values()),
        )
        shared = [word for word in first.overrides if all(word in other.overrides for other in self.members)]
        return replace(first, id=identity, setup=setup, overrides=shared)

    def execute(self, folder: Path, show: Show) -> Result:
        return _Refit(self, show).execute(folder, saves_model=True)


class _LastRoundOnly(Run):
    def _score_round(self, event: Round, trial: Partition, fold: int | None, spent: Sequence[Example]) -> None:
        """Skip scoring each round, since a comparison uses only the last."""


class _FoldRun(_LastRoundOnly):
    """Scores one fold and never the test set. It stores the probabilities, for ensembles and calibration."""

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
        write_probabilities(folder, self._predicted)
        return result | {"predict_seconds": round(self._predict_seconds, 3)}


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
            members = [fit.model, *(run._fit_and_score(unscored, None).model for run in others)]
            fit = Fit(Ensemble(members, self.request.by_layer or self.task.label_type))
        calibration = self.request.calibration
        return fit if calibration is None else replace(fit, model=Calibrated(fit.model, calibration))

    def _result(self, seconds: float, records: Mapping[str, Records]) -> Result:
        members = [dict(job.setup.choices) for job in self.request.members]
        offers = (Components.of(job.setup.config).check() for job in self.request.members)
        about = {"members": members, "is_slow": any(isinstance(each, Offers) and each.is_slow for each in offers)}
        return super()._result(seconds, records) | {"dev_used_for_selection": True} | about
