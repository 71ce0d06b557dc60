"""An objective that takes turns among sets of examples."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from deeplo.core.examples import MAIN, Example
from deeplo.core.sampling import take_budget
from deeplo.core.task import Task
from deeplo.training.batching import training_batches

if TYPE_CHECKING:
    from torch import Tensor

    from deeplo.training.objectives import Networks, Step


@dataclass(frozen=True)
class Turn:
    """A pass of one `network` over `examples`, or over a fresh random `size` of them, in the task's unit."""

    network: str
    examples: Sequence[Example]
    size: int | None = None
    first_epoch: int = 0


@dataclass(frozen=True)
class Alternation:
    """An objective whose epoch runs each of the named `turns` in order."""

    task: Task
    turns: Mapping[str, Turn]
    batch_size: int

    def batches(self, networks: Networks, epoch: int, rng: random.Random) -> Iterator[Step]:
        for name, turn in self.turns.items():
            if epoch >= turn.first_epoch:
                for examples in training_batches(self._sample(turn, rng), self.batch_size, rng):
                    yield {name: networks[turn.network].collate(examples, MAIN)}

    def _sample(self, turn: Turn, rng: random.Random) -> Sequence[Example]:
        if turn.size is None:
            return turn.examples
        enough = rng.sample(turn.examples, min(turn.size, len(turn.examples)))
        return take_budget(enough, self.task, turn.size, None)[0] or enough[:1]

    def loss(self, networks: Networks, step: Step) -> Mapping[str, Tensor]:
        return {name: networks[self.turns[name].network].loss(batch) for name, batch in step.items()}

    def after_step(self, networks: Networks) -> None:
        """Do nothing, since this objective does not constrain the weights."""
