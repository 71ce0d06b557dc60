"""Training the parser's network with Lightning."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import torch
from torch import Tensor

from deeplo.core.examples import MAIN
from deeplo.core.learner import Context
from deeplo.models.parsing.biaffine import Biaffine
from deeplo.models.parsing.sentences import Sentence
from deeplo.training.batching import training_batches
from deeplo.training.objectives import Networks, Objective, Step
from deeplo.training.settings import Schedule, TrainerSettings
from deeplo.training.train import train

_FEWEST_STEPS = 5  # in an epoch, so that a few sentences are learnt as fully as many
_AVERAGING = 0.1  # the weights are averaged over about this share of the steps so far


@dataclass(frozen=True)
class TrainingTree:
    """A sentence in several versions, with its gold tags and with mistaken ones, and its treebank's word order."""

    versions: Sequence[Sentence]
    order: Sequence[float]

    @property
    def input(self) -> tuple[str, ...]:
        return self.versions[0].words


class _AveragedLikelihood(Objective):
    """Maximum likelihood, on a random version of each sentence. It keeps a moving `average` of the weights."""

    def __init__(self, network: Biaffine, trees: Sequence[TrainingTree], batch_size: int) -> None:
        self.network, self.trees, self.batch_size = network, trees, batch_size
        self.average: list[Tensor] = []
        self.steps = 0

    def batches(self, networks: Networks, epoch: int, rng: random.Random) -> Iterator[Step]:
        batches: list[Any] = []
        while len(batches) < _FEWEST_STEPS:
            batches += training_batches(cast(Any, self.trees), self.batch_size, rng)
        for trees in batches:
            sentences = [rng.choice(tree.versions) for tree in trees]
            yield {MAIN: self.network.collate(sentences, [tree.order for tree in trees])}

    def loss(self, networks: Networks, step: Step) -> Mapping[str, Tensor]:
        return {"tree": self.network.loss(step[MAIN])}

    @torch.no_grad()
    def after_step(self, networks: Networks) -> None:
        self.steps += 1
        self.average = self.average or [weight.clone() for weight in self.network.parameters()]
        for mean, weight in zip(self.average, self.network.parameters(), strict=True):
            mean.lerp_(weight, 1 / (1 + _AVERAGING * self.steps))


def train_network(
    network: Biaffine, trees: Sequence[TrainingTree], schedule: Schedule, trainer: TrainerSettings, context: Context
) -> None:
    """Train for a fixed number of epochs, so that no sentence is spent on stopping, and keep the averaged weights."""
    objective = _AveragedLikelihood(network, trees, schedule.batch_size)
    train(cast(Networks, {MAIN: network}), objective, {}, schedule, trainer, context)
    with torch.no_grad():
        for weight, mean in zip(network.parameters(), objective.average, strict=True):
            weight.copy_(mean)
