"""What the networks that predict the next item have in common."""

from abc import abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from deeplo.core.examples import Example, Prediction
from deeplo.core.vectors.table import Vectors
from deeplo.models.nn.layers.padding import length_mask, padded
from deeplo.models.nn.stored import Spec, StoredNetwork
from deeplo.models.vocabulary import Vocabulary
from deeplo.tasks.language_modelling.forecast import END, Forecaster
from deeplo.training.network import Batch


class NextItemNetwork(StoredNetwork):
    """A text of T items has T + 1 positions. Position t is given item t - 1, or `END` at first, and predicts item t.

    A subclass's `encode` must let no position see a later one.
    """

    def __init__(self, spec: Spec, vectors: Vectors | None = None) -> None:
        super().__init__(spec, vectors)
        self.items = Vocabulary(spec["items"])
        self.forecast = Forecaster(spec["items"])

    @abstractmethod
    def scores(self, states: Tensor) -> Tensor:
        """Turn states [N, features] into logits [N, 1 + vocabulary]."""

    def log_probabilities(self, states: Tensor) -> Tensor:
        return self.scores(states).log_softmax(1)

    @torch.no_grad()
    def start_at_frequencies(self, examples: Sequence[Example]) -> None:
        """Make the head's bias that of a unigram model, which Adam would take thousands of steps to reach."""
        numbers = self.items.encode(item for example in examples for item in (*example.input, END))
        counts = torch.tensor(numbers).bincount(minlength=len(self.items)) + 1
        self.head.get_parameter("bias").copy_((counts / counts.sum()).log())

    def collate(self, examples: Sequence[Example], target: str | None = None) -> Batch:
        numbers = padded([self.items.encode([END, *example.input, END]) for example in examples])
        lengths = torch.tensor([len(example.input) + 1 for example in examples])
        return {"given": numbers[:, :-1], "following": numbers[:, 1:], "lengths": lengths}

    def loss(self, batch: Batch) -> Tensor:
        is_real = length_mask(batch["lengths"], batch["given"].shape[1])
        return nn.functional.cross_entropy(self.scores(self.encode(batch)[is_real]), batch["following"][is_real])

    def decode(self, batch: Batch) -> list[Prediction]:
        """Forecast one text at a time, since each position needs a row as long as the vocabulary."""
        texts = zip(self.encode(batch), batch["following"].cpu().numpy(), batch["lengths"].tolist(), strict=True)
        return [
            self.forecast(following[:length], self.log_probabilities(states[:length]).cpu().numpy())
            for states, following, length in texts
        ]
