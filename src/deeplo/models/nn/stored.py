"""Networks that can be saved: each is rebuilt from a JSON description, its word vectors and its weights."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

import safetensors.torch
import torch

from deeplo.core.errors import Notice
from deeplo.core.events import Measure
from deeplo.core.system.device import device_for
from deeplo.core.system.files import read_json, write_json
from deeplo.core.vectors.loading import load_vectors
from deeplo.core.vectors.table import Vectors
from deeplo.models.nn.layers.passthrough import Passthrough
from deeplo.training.network import Network

Spec = Mapping[str, Any]
"""Sizes and vocabularies: all that a network's constructor needs, as JSON values."""


class StoredNetwork(Network):
    kind: ClassVar[str]

    def __init__(self, spec: Spec, vectors: Vectors | None = None) -> None:
        super().__init__()
        self.spec = spec
        self.vectors = vectors

    def measures(self) -> dict[str, float]:
        """Return statistics of the trained weights, for the report."""
        return {}

    def description(self) -> Iterator[Measure | Notice]:
        """Yield the number of parameters, the `measures`, and any warnings from the layers."""
        yield Measure("parameters", sum(weight.numel() for weight in self.parameters()))
        yield from (Measure(name, value) for name, value in self.measures().items())
        layers = (layer for layer in self.modules() if isinstance(layer, Passthrough))
        yield from dict.fromkeys(notice for layer in layers for notice in layer.notices())

    def save(self, folder: Path) -> None:
        write_json(folder / "network.json", self.spec)
        weights = {name: tensor.cpu().contiguous() for name, tensor in self.state_dict().items()}
        (folder / "weights.safetensors").write_bytes(safetensors.torch.save(weights))
        if self.vectors is not None:
            self.vectors.save(folder / "vectors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        vectors = load_vectors(folder / "vectors") if (folder / "vectors").exists() else None
        with torch.random.fork_rng(devices=[]):
            network = cls(read_json(folder / "network.json"), vectors)
        network.load_state_dict(safetensors.torch.load((folder / "weights.safetensors").read_bytes()))
        return network.predicting_on(device_for(is_encoder=False))
