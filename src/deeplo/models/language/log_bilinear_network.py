"""The network of the log-bilinear language model."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from deeplo.core.examples import Example
from deeplo.core.vectors.table import Vectors
from deeplo.models.language.next_item import NextItemNetwork
from deeplo.models.nn.layers.padding import length_mask
from deeplo.models.nn.stored import Spec
from deeplo.training.network import Batch


class LogBilinearNetwork(NextItemNetwork):
    """p(w | w_1..w_n) ∝ exp(r̂ · r_w + b_w), with r̂ = Σ_i C_i r_{w_i} (Mnih and Hinton 2007).

    One table r serves both for the n items before and for the one predicted. Its rows start at a length near 1.
    """

    kind = "log_bilinear"

    def __init__(self, spec: Spec, vectors: Vectors | None = None) -> None:
        super().__init__(spec, vectors)
        size = spec["embedding_size"]
        context = nn.Linear(spec["window"] * size, size, bias=False)
        self.parts = nn.ModuleDict({"embedding": nn.Embedding(len(self.items), size), "context": context})
        self.head = nn.ParameterDict({"bias": torch.zeros(len(self.items))})
        nn.init.normal_(self.table, std=size**-0.5)

    @property
    def table(self) -> Tensor:
        return self.parts["embedding"].get_parameter("weight")

    @torch.no_grad()
    def start_from(self, vectors: Vectors) -> None:
        covered = [item for item in self.spec["items"] if vectors.covers(item)]
        self.table[self.items.encode(covered)] = torch.from_numpy(vectors.lookup(covered)) / vectors.typical_length

    def histories(self, given: Tensor) -> Tensor:
        """Turn items [B, T] into histories [B, T, window], padded with `END` before the start of the text."""
        window = self.spec["window"]
        return torch.cat([given[:, :1].expand(-1, window - 1), given], dim=1).unfold(1, window, 1)

    def windows(self, examples: Sequence[Example]) -> Tensor:
        """Return every history in the texts with the item that follows it, [positions, window + 1]."""
        batch = self.collate(examples)
        windows = torch.cat([self.histories(batch["given"]), batch["following"][..., None]], dim=2)
        return windows[length_mask(batch["lengths"], windows.shape[1])]

    def expected(self, history: Tensor) -> Tensor:
        """Predict the next item's vector r̂ [..., size] from a history's vectors [..., window, size]."""
        return self.parts["context"](history.flatten(-2))

    def encode(self, batch: Batch) -> Tensor:
        return self.expected(self.parts["embedding"](self.histories(batch["given"])))

    def scores(self, states: Tensor, table: Tensor | None = None) -> Tensor:
        return nn.functional.linear(states, self.table if table is None else table, self.head.get_parameter("bias"))
