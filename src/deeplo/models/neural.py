"""How every neural model is fitted."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, cast

from deeplo.data.examples import MAIN
from deeplo.data.learner import Context, Data, Fit, Offers, Refusal
from deeplo.data.task import Task
from deeplo.models.vocabulary import extended
from deeplo.training.settings import Schedule, TrainerSettings

if TYPE_CHECKING:
    from deeplo.models.networks.stored import StoredNetwork


@dataclass(frozen=True, kw_only=True)
class NetworkLearner(ABC):
    """A subclass says which network suits the data. Torch is imported only once there is something to fit."""

    libraries: ClassVar[tuple[str, ...]] = ("torch", "torchmetrics", "pytorch_lightning")

    schedule: Schedule = field(default_factory=Schedule)
    trainer: TrainerSettings = field(default_factory=TrainerSettings)

    @abstractmethod
    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal: ...

    @abstractmethod
    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        """A new network for one target.

        `earlier` is the spec of the network that it continues, or empty. Its vocabularies must be extended, not
        rebuilt, so that the earlier weights fit into the new ones.
        """

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        from deeplo.training.objectives import Likelihood
        from deeplo.training.train import reproducibly, train

        schedule = self.trainer.over(self.schedule)
        earlier = {} if start is None else cast("StoredNetwork", start.model).spec
        with reproducibly(context.seed, self.trainer.threads):
            trained = train(
                {MAIN: self.network(data, MAIN, context, earlier)},
                Likelihood(data.main.train, schedule.batch_size),
                {MAIN: data.main},
                schedule,
                self.trainer,
                context,
                None if start is None else start.state,
            )
        return Fit(cast("StoredNetwork", trained.networks[MAIN]), trained.snapshot)


def labeller_spec(data: Data, target: str, head: str, earlier: Mapping[str, Any]) -> dict[str, Any]:
    """The part of a spec that every `Labeller` has."""
    per_token = data.targets[target].task.kind == "tagging"
    labels = [example.labels[target] for example in data.targets[target].train]
    flat = (each for label in labels for each in ([label] if isinstance(label, str) else label))
    return {"head": head, "per_token": per_token, "labels": extended(earlier.get("labels", []), flat)}
