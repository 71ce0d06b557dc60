"""Networks that wrap a `Labeller` while it learns from noisy labels. They are discarded after training.

N is the number of labelled positions in a batch, and K that of classes.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from deeplo.core.examples import Example, Prediction
from deeplo.core.needs import NOISY
from deeplo.models.nn.labeller import Labeller
from deeplo.models.nn.stored import StoredNetwork
from deeplo.training.network import Batch


class NoiseModel(StoredNetwork):
    """Treats noisy labels as correct. Subclasses model the noise."""

    def __init__(self, base: Labeller) -> None:
        super().__init__({})
        self.parts = nn.ModuleDict({"base": base})

    @property
    def base(self) -> Labeller:
        base = self.parts["base"]
        assert isinstance(base, Labeller)
        return base

    def collate(self, examples: Sequence[Example], target: str | None = None) -> Batch:
        return self.base.collate(examples, target)

    def encode(self, batch: Batch) -> Tensor:
        """Return the input of the wrapped network's head, [N, features]."""
        return self.base.encode(batch)[batch["mask"]]

    def loss(self, batch: Batch) -> Tensor:
        return self.base.loss(batch)

    def decode(self, batch: Batch) -> list[Prediction]:
        return self.base.decode(batch)


class NoiseLayer(NoiseModel):
    """p(z = j | x) = Σ_i θ_ij p(y = i | x), where θ_ij = p(z = j | y = i) = softmax(b_i)_j.

    Hedderich and Klakow 2018, equations 2 and 3. Equation 2 as printed has i and j the wrong way round.
    """

    def __init__(self, base: Labeller, matrix: NDArray[np.floating]) -> None:
        super().__init__(base)
        self.logits = nn.Parameter(torch.from_numpy(np.log(matrix)).float())

    @property
    def matrix(self) -> Tensor:
        return self.logits.detach().softmax(1)

    def loss(self, batch: Batch) -> Tensor:
        clean = self.base.head.output(self.encode(batch)).log_softmax(1)
        channel = self.logits.log_softmax(1).T[batch["labels"][batch["mask"]]]
        return -(clean + channel).logsumexp(1).mean() + self.base.penalty()


class LabelCleaner(NoiseModel):
    """c = clip(z + W [z; P h] + b, 0, 1), for a one-hot noisy label z [N, K] and features h (Veit et al. 2017).

    On clean examples it minimises |c - y|. On noisy ones c, held fixed and scaled to sum to 1, is the base's target.
    """

    def __init__(self, base: Labeller, projection_size: int) -> None:
        super().__init__(base)
        classes = len(base.labels)
        self.projection = nn.Linear(base.head.output.in_features, projection_size)
        self.correction = nn.Linear(classes + projection_size, classes)
        nn.init.zeros_(self.correction.weight)
        nn.init.zeros_(self.correction.bias)

    def collate(self, examples: Sequence[Example], target: str | None = None) -> Batch:
        batch = super().collate(examples, target)
        if NOISY in examples[0].labels:
            batch |= {"clean": batch["labels"], "labels": self.base.label_numbers(examples, NOISY)}
        return batch

    def loss(self, batch: Batch) -> Tensor:
        states, mask = self.encode(batch), batch["mask"]
        noisy = self._one_hot(batch["labels"][mask])
        corrected = noisy + self.correction(torch.cat([noisy, self.projection(states)], dim=1))
        # The gradient goes straight through the clipping, or a class once pushed below 0 could never come back.
        cleaned = corrected.detach().clamp(0, 1) + (corrected - corrected.detach())
        if "clean" in batch:
            return (cleaned - self._one_hot(batch["clean"][mask])).abs().sum(1).mean()
        targets = nn.functional.normalize(cleaned.detach(), p=1, dim=1)
        return nn.functional.cross_entropy(self.base.head.output(states), targets) + self.base.penalty()

    def _one_hot(self, labels: Tensor) -> Tensor:
        return nn.functional.one_hot(labels, len(self.base.labels)).float()
