"""Training objectives, which supply the batches and the loss of a fit."""

import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, cast

from torch import Tensor

from deeplo.core.examples import MAIN, Example
from deeplo.training.batching import training_batches
from deeplo.training.network import Batch, Network

Networks = Mapping[str, Network]
Step = Mapping[str, Batch]
"""The batches of one update, by a name that the objective chooses."""


class Objective(Protocol):
    def batches(self, networks: Networks, epoch: int, rng: random.Random) -> Iterable[Step]:
        """Yield the steps of an epoch. Epochs are counted from 0."""

    def loss(self, networks: Networks, step: Step) -> Mapping[str, Tensor]:
        """Return the named terms of the loss. Their sum is minimised, and each is plotted in the report."""

    def after_step(self, networks: Networks) -> None:
        """Restore any constraint on the weights. Most objectives have none."""
        return


@dataclass(frozen=True)
class Likelihood(Objective):
    """Maximum likelihood of the main target's labels."""

    examples: Sequence[Example]
    batch_size: int

    def batches(self, networks: Networks, epoch: int, rng: random.Random) -> Iterator[Step]:
        for examples in training_batches(self.examples, self.batch_size, rng):
            yield {MAIN: networks[MAIN].collate(examples, MAIN)}

    def loss(self, networks: Networks, step: Step) -> Mapping[str, Tensor]:
        return {MAIN: networks[MAIN].loss(step[MAIN])}


@dataclass(frozen=True)
class Stream:
    """One target's examples, batch size and loss weight in a joint objective."""

    examples: Sequence[Example]
    batch_size: int
    weight: float = 1.0


class JointLikelihood(Objective):
    """L = Σ_t w_t L_t over targets t, as in equation 5 of Kann et al. 2018, but with each L_t a mean over its batch.

    Mixed in proportion, a step is one batch of one target, and an epoch passes over every target once. Mixed
    `equally`, a step is one batch of each, and an epoch passes over the main target once (Bollmann et al. 2018).
    `epoch_size` makes an epoch that many examples instead: of all targets together, or if `equally`, of each.
    A target that runs out starts again in a new order.
    """

    def __init__(self, streams: Mapping[str, Stream], equally: bool, epoch_size: int | None) -> None:
        self.streams = streams
        self.equally = equally
        self.epoch_size = epoch_size
        self._waiting: dict[str, list[list[Example]]] = {name: [] for name in streams}

    def batches(self, networks: Networks, epoch: int, rng: random.Random) -> Iterator[Step]:
        for names in self._turns(rng):
            yield {name: networks[name].collate(self._next_batch(name, rng), name) for name in names}

    def _turns(self, rng: random.Random) -> list[Sequence[str]]:
        """Return, for each step of an epoch, the targets that it takes a batch from."""
        if self.equally:
            main = self.streams[MAIN]
            return [list(self.streams)] * math.ceil((self.epoch_size or len(main.examples)) / main.batch_size)
        total = sum(len(stream.examples) for stream in self.streams.values())
        turns: list[Sequence[str]] = []
        for name, stream in self.streams.items():
            turns += [[name]] * math.ceil(len(stream.examples) * (self.epoch_size or total) / total / stream.batch_size)
        rng.shuffle(turns)
        return turns

    def _next_batch(self, name: str, rng: random.Random) -> list[Example]:
        if not self._waiting[name]:
            self._waiting[name] = training_batches(self.streams[name].examples, self.streams[name].batch_size, rng)
        return self._waiting[name].pop()

    def loss(self, networks: Networks, step: Step) -> Mapping[str, Tensor]:
        return {name: self.streams[name].weight * networks[name].loss(batch) for name, batch in step.items()}


@dataclass(frozen=True)
class SharedLikelihood(Objective):
    """L = Σ_t w_t L_t on the same batch, for taggers that share all but their heads (Ikhwantri et al. 2018).

    Each example has every target's tags, so it is encoded once.
    """

    examples: Sequence[Example]
    batch_size: int
    weights: Mapping[str, float]

    def batches(self, networks: Networks, epoch: int, rng: random.Random) -> Iterator[Step]:
        for examples in training_batches(self.examples, self.batch_size, rng):
            yield {name: networks[name].collate(examples, name) for name in self.weights}

    def loss(self, networks: Networks, step: Step) -> Mapping[str, Tensor]:
        states = networks[MAIN].encode(step[MAIN])
        return {
            name: self.weights[name] * cast(Any, networks[name].head).loss(states, batch["labels"], batch["mask"])
            for name, batch in step.items()
        }
