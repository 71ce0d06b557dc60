"""How every neural model is fitted."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, cast

from deeplo.core.examples import MAIN
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal
from deeplo.core.task import Task
from deeplo.models.vocabulary import extended
from deeplo.training.settings import Schedule, TrainerSettings

if TYPE_CHECKING:
    from deeplo.models.nn.stored import StoredNetwork
    from deeplo.training.objectives import Objective
    from deeplo.training.snapshots import Snapshot

NETWORKS = "networks"
"""The artifact of a neural fit that holds every target's network."""


@dataclass(frozen=True)
class Continuation:
    """What is needed to continue training. It is apart from the model, which a strategy may replace."""

    specs: Mapping[str, Mapping[str, Any]]
    snapshot: Snapshot


class TrainingSetup(Protocol):
    """The networks and the objective of one fit. A strategy changes them by giving the model another setup."""

    def networks(self, build: Callable[[Data, str], StoredNetwork], data: Data) -> dict[str, StoredNetwork]:
        """Return the networks to train, by target. `build` makes the model's own network for a target."""

    def objective(self, data: Data, schedule: Schedule) -> Objective: ...


@dataclass(frozen=True)
class SingleTask:
    def networks(self, build: Callable[[Data, str], StoredNetwork], data: Data) -> dict[str, StoredNetwork]:
        return {MAIN: build(replace(data, targets={MAIN: data.main}), MAIN)}

    def objective(self, data: Data, schedule: Schedule) -> Objective:
        from deeplo.training.objectives import Likelihood

        return Likelihood(data.main.train, schedule.batch_size)


@dataclass(frozen=True, kw_only=True)
class NetworkLearner(ABC):
    """The base of all neural learners. A subclass builds the network; torch is not imported until `fit`."""

    libraries: ClassVar[tuple[str, ...]] = ("torch", "torchmetrics", "pytorch_lightning")

    schedule: Schedule = field(default_factory=Schedule)
    trainer: TrainerSettings = field(default_factory=TrainerSettings)
    setup: TrainingSetup = field(default_factory=SingleTask)

    @abstractmethod
    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal: ...

    @abstractmethod
    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        """Build a new network for one target.

        `earlier` is the spec of the network that it continues, or empty. Its vocabularies must be extended, not
        rebuilt, so that the earlier weights fit into the new ones.
        """

    def has_network_for(self, task: Task, have: frozenset[str]) -> bool:
        """Return whether it can train `task` as an auxiliary task."""
        return isinstance(self.check(task, have), Offers)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        from deeplo.training.seeding import reproducibly
        from deeplo.training.train import train

        schedule = self.trainer.over(self.schedule)
        earlier = {} if start is None else start.state.specs

        def build(seen: Data, target: str) -> StoredNetwork:
            return self.network(seen, target, context, earlier.get(target, {}))

        with reproducibly(context.seed, self.trainer.threads):
            networks = self.setup.networks(build, data)
            trained = train(
                networks,
                self.setup.objective(data, schedule),
                {name: data.targets[name] for name in networks},
                schedule,
                self.trainer,
                context,
                None if start is None else start.state.snapshot,
            )
        model = cast("StoredNetwork", trained.networks[MAIN])
        for event in model.description():
            context.emit(event)
        state = Continuation({name: network.spec for name, network in networks.items()}, trained.snapshot)
        return Fit(model, state, {NETWORKS: trained.networks})


def labeller_offers(*parts: str, head: str = "softmax") -> Offers:
    """Return what a `Labeller` with these parts offers. Most stop early and read word vectors."""
    return Offers(
        probabilities=True,
        continues=True,
        stops_early=True,
        uses_vectors=True,
        parts=parts,
        softmax_head=head == "softmax",
    )


def labeller_spec(data: Data, target: str, head: str, earlier: Mapping[str, Any]) -> dict[str, Any]:
    """Return the entries that every `Labeller` has in its spec."""
    label_type, train = data.targets[target].task.label_type, data.targets[target].train
    names = (part for example in train for part in label_type.parts(example.labels[target]))
    return {"head": head, "per_token": label_type.per_token, "labels": extended(earlier.get("labels", []), names)}
