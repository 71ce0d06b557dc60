"""The joint objective of two synchronous language models."""

import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

import torch
from torch import Tensor, nn

from deeplo.core.examples import Example
from deeplo.models.language.log_bilinear_network import LogBilinearNetwork
from deeplo.strategies.vectors.correspondence import MARKS
from deeplo.training.objectives import Networks, Step

_CHECKS_PER_EPOCH = 10
_TEXTS_COLLATED_TOGETHER = 256


@dataclass(kw_only=True)
class SynchronousLikelihood:
    """J = ½ (J_1 + J_2), with J_i = J_i^nll + α J^R + β J_i^f (Gouws et al. 2012, equation 1).

    J^R is the mean squared distance between the vectors of `pivots`, [pairs, 2]. If they are `tied`, the second
    network uses the first's rows instead. J_i^f is the Euclidean distance between what the two networks expect after
    the M histories of network i's batch, divided by √M. Both are given network i's vectors, which this term leaves
    alone. A step has a batch of each text, and an epoch passes over the longer, while the shorter is repeated.

    `watch` is called before the first step and ten times an epoch, with how many per cent of an epoch are done.
    """

    texts: Mapping[str, Sequence[Example]]
    pivots: Tensor
    tied: bool
    alpha: float
    beta: float
    curriculum: bool
    batch_size: int
    watch: Callable[[int, Networks], None]
    _steps_done: int = field(default=0, init=False)

    @property
    def _longest(self) -> int:
        return max(map(len, self.texts.values()))

    @property
    def _steps_per_epoch(self) -> int:
        return math.ceil(self._longest / self.batch_size)

    def batches(self, networks: Networks, epoch: int, rng: random.Random) -> Iterator[Step]:
        if epoch == 0:
            self._constrain(networks)
            self.watch(0, networks)
        sides = []
        for network, texts, pivots in zip(_both(networks), self.texts.values(), self.pivots.T, strict=True):
            starts = range(0, len(texts), _TEXTS_COLLATED_TOGETHER)
            windows = torch.cat([network.windows(texts[n : n + _TEXTS_COLLATED_TOGETHER]) for n in starts])
            windows = windows.repeat(self._longest // len(texts), 1)
            shuffler = torch.Generator().manual_seed(rng.getrandbits(63))
            windows = windows[torch.randperm(len(windows), generator=shuffler)]
            if self.curriculum and epoch == 0:
                windows = easiest_first(windows, pivots)
            sides.append(windows.tensor_split(self._steps_per_epoch))
        for both in zip(*sides, strict=True):
            yield {name: {"windows": windows} for name, windows in zip(networks, both, strict=True)}

    def loss(self, networks: Networks, step: Step) -> Mapping[str, Tensor]:
        first, second = _both(networks)
        own, other = self.pivots.to(first.table.device).T
        tables = first.table, second.table.index_copy(0, other, first.table[own]) if self.tied else second.table
        likelihood, functions = [], []
        for network, partner, table, name in zip((first, second), (second, first), tables, networks, strict=True):
            windows = step[name]["windows"]
            history = nn.functional.embedding(windows[:, :-1], table)
            scores = network.scores(network.expected(history), table)
            likelihood.append(nn.functional.cross_entropy(scores, windows[:, -1]))
            if self.beta:
                gap = network.expected(history.detach()) - partner.expected(history.detach())
                functions.append(gap.norm() / len(gap) ** 0.5)
        terms = {"likelihood": torch.stack(likelihood).mean()}
        if self.alpha:
            terms["pivots"] = self.alpha * (first.table[own] - second.table[other]).square().sum(1).mean()
        if self.beta:
            terms["functions"] = self.beta * torch.stack(functions).mean()
        return terms

    def after_step(self, networks: Networks) -> None:
        self._constrain(networks)
        before = _CHECKS_PER_EPOCH * self._steps_done // self._steps_per_epoch
        self._steps_done += 1
        if (checks := _CHECKS_PER_EPOCH * self._steps_done // self._steps_per_epoch) > before:
            self.watch(100 * checks // _CHECKS_PER_EPOCH, networks)

    @torch.no_grad()
    def _constrain(self, networks: Networks) -> None:
        """Rescale the vectors to a mean length of 1, or shrinking them all would reduce every distance."""
        first, second = (network.table for network in _both(networks))
        if self.tied:
            second[self.pivots[:, 1]] = first[self.pivots[:, 0]]
        length = torch.cat([first.norm(dim=1), second.norm(dim=1)]).mean()
        first /= length
        second /= length


def easiest_first(windows: Tensor, pivots: Tensor) -> Tensor:
    """Sort windows for the curriculum: most pivots first, and then by the mean frequency of their words.

    The unknown-word and boundary symbols are not counted.
    """
    counts = windows[:, -1].bincount(minlength=int(windows.max()) + 1)
    counts[:MARKS], pivots = 0, pivots[pivots >= MARKS]
    windows = windows[counts[windows].sum(1).argsort(descending=True, stable=True)]
    return windows[torch.isin(windows, pivots).sum(1).argsort(descending=True, stable=True)]


def _both(networks: Networks) -> list[LogBilinearNetwork]:
    return cast("list[LogBilinearNetwork]", list(networks.values()))
