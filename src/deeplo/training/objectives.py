"""What one fit optimises. A strategy that changes this gives the Lightning module another objective."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from torch import Tensor

from deeplo.data.examples import MAIN, Example
from deeplo.training.batching import training_batches
from deeplo.training.network import Batch, Network

Networks = Mapping[str, Network]
Step = Mapping[str, Batch]
"""The batches of one update, by a name that the objective chooses."""


class Objective(Protocol):
    def batches(self, networks: Networks, epoch: int, rng: random.Random) -> Iterable[Step]:
        """The steps of one epoch, counted from 0."""

    def loss(self, networks: Networks, step: Step) -> Mapping[str, Tensor]:
        """Named terms. Their sum is minimised, and each gets a curve."""

    def after_step(self, networks: Networks) -> None:
        """Restore any constraint on the weights."""


@dataclass(frozen=True)
class Likelihood:
    """Maximum likelihood of the main target's labels."""

    examples: Sequence[Example]
    batch_size: int

    def batches(self, networks: Networks, epoch: int, rng: random.Random) -> Iterator[Step]:
        for examples in training_batches(self.examples, self.batch_size, rng):
            yield {MAIN: networks[MAIN].collate(examples, MAIN)}

    def loss(self, networks: Networks, step: Step) -> Mapping[str, Tensor]:
        return {MAIN: networks[MAIN].loss(step[MAIN])}

    def after_step(self, networks: Networks) -> None:
        """The weights are unconstrained."""
