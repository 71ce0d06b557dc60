"""Networks that choose among fixed labels: one for each token, or one for the whole text."""

from abc import abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor

from deeplo.core.examples import Example, Label, Prediction
from deeplo.core.spans import as_inside
from deeplo.models.nn.layers.heads import HEADS, Head
from deeplo.models.nn.layers.padding import length_mask, padded
from deeplo.models.nn.stored import StoredNetwork
from deeplo.training.network import Batch


class Labeller(StoredNetwork):
    """A subclass supplies `inputs` and `encode`. Its spec has `labels`, `head`, and `per_token` for tagging."""

    head: Head

    def add_head(self, input_size: int) -> None:
        self.labels = tuple(self.spec["labels"])
        self._label_numbers = {label: number for number, label in enumerate(self.labels)}
        self.head = HEADS[self.spec["head"]](input_size, len(self.labels))

    @abstractmethod
    def inputs(self, examples: Sequence[Example]) -> Batch:
        """Return the tensors that `encode` reads. `collate` adds `lengths` [B] and `mask` [B, T]."""

    def collate(self, examples: Sequence[Example], target: str | None = None) -> Batch:
        lengths = [len(example.input) if self.spec["per_token"] else 1 for example in examples]
        batch = self.inputs(examples) | {"lengths": torch.tensor(lengths)}
        batch["mask"] = length_mask(batch["lengths"], max(lengths))
        if target is not None:
            batch["labels"] = self.label_numbers(examples, target)
        return batch

    def label_numbers(self, examples: Sequence[Example], target: str) -> Tensor:
        return padded([self.numbers_of(example.labels[target]) for example in examples])

    def numbers_of(self, label: Label) -> list[int]:
        """Return a label's class numbers. If the network has no class for a B- tag, the I- tag's is used."""
        numbers = self._label_numbers
        tags = label if self.spec["per_token"] else [label]
        return [numbers[tag] if tag in numbers else numbers[as_inside(tag)] for tag in tags]

    def penalty(self) -> Tensor | float:
        """Return the regularization term that is added to the negative log-likelihood."""
        return 0.0

    def loss(self, batch: Batch) -> Tensor:
        return self.head.loss(self.encode(batch), batch["labels"], batch["mask"])

    def decode(self, batch: Batch) -> list[Prediction]:
        states, mask = self.encode(batch), batch["mask"]
        best = self.head.decode(states, mask)
        confidences = self.head.log_likelihood(states, best, mask).cpu().double().exp().clamp(max=1).tolist()
        marginals = self.head.marginals(states, mask).cpu().numpy()
        predictions = []
        for row, (numbers, length) in enumerate(zip(best.tolist(), batch["lengths"].tolist(), strict=True)):
            labels = tuple(self.labels[number] for number in numbers[:length])
            if self.spec["per_token"]:
                predictions.append(Prediction(labels, confidences[row], self.labels, marginals[row, :length]))
            else:
                predictions.append(Prediction(labels[0], confidences[row], self.labels, marginals[row, 0]))
        return predictions
