"""The interface that a network offers to training."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import ClassVar, Self

import torch
from torch import Tensor, nn

from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.training.batching import inference_batches

Batch = dict[str, Tensor]

_EXAMPLES_SORTED_TOGETHER = 1024


class Constrained(nn.Module, ABC):
    """A layer with limits on its weights, which training enforces after each update."""

    @abstractmethod
    def constrain(self) -> None: ...


class Network(nn.Module, ABC):
    """A network has named `parts`, which the networks of several targets may share, and a `head` of its own."""

    parts: nn.ModuleDict
    head: nn.Module
    inference_batch_size: ClassVar[int] = 2048
    """The size of a prediction batch, counted in padded positions of `Example.input`."""
    gpu: torch.device | None = None
    """The GPU that it was trained on or loaded for. Its weights go there from the CPU only while it predicts."""

    @abstractmethod
    def collate(self, examples: Sequence[Example], target: str | None = None) -> Batch:
        """Turn examples into CPU tensors. With a `target`, include their labels for it."""

    @abstractmethod
    def encode(self, batch: Batch) -> Tensor:
        """Return the input of the head, [examples, positions, features]."""

    @abstractmethod
    def loss(self, batch: Batch) -> Tensor:
        """Return the mean negative log-likelihood of the batch's labels."""

    @abstractmethod
    def decode(self, batch: Batch) -> list[Prediction]: ...

    def predicting_on(self, device: str) -> Self:
        self.gpu = None if device == "cpu" else torch.device(device)
        return self.eval()

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        remaining = iter(examples)
        while chunk := list(islice(remaining, _EXAMPLES_SORTED_TOGETHER)):
            yield from self._predict_chunk(chunk)

    def _final_decode(self, batch: Batch) -> list[Prediction]:
        """Decode for `predict`, which can afford a wider search than early stopping can."""
        return self.decode(batch)

    def _predict_chunk(self, examples: Sequence[Example]) -> list[Prediction]:
        if self.gpu is None:
            return self._decode_chunk(examples)
        try:
            return self.to(self.gpu)._decode_chunk(examples)
        finally:
            self.cpu()

    @torch.no_grad()
    def _decode_chunk(self, examples: Sequence[Example]) -> list[Prediction]:
        self.eval()
        device = next(self.parameters()).device
        predictions: dict[int, Prediction] = {}
        for positions in inference_batches(examples, self.inference_batch_size):
            batch = self.collate([examples[position] for position in positions])
            decoded = self._final_decode({name: tensor.to(device) for name, tensor in batch.items()})
            predictions.update(zip(positions, decoded, strict=True))
        return [predictions[position] for position in range(len(examples))]
