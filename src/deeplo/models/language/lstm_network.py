"""The network of the LSTM language model."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from deeplo.core.examples import Example
from deeplo.core.vectors.table import Vectors
from deeplo.models.language.next_item import NextItemNetwork
from deeplo.models.nn.layers.recurrent import recurrent_layer
from deeplo.models.nn.recurrence import Recurrence
from deeplo.models.nn.stored import Spec
from deeplo.training.network import Batch


class LstmNetwork(NextItemNetwork):
    """p(w_t | w_<t) = softmax(W h_t + b), with h = LSTM(x) and dropout between the layers (Zaremba et al. 2014).

    x is an item's fixed vector if the table covers it, even outside the vocabulary, and otherwise a learnt one.
    """

    kind = "lstm"

    def __init__(self, spec: Spec, vectors: Vectors | None = None) -> None:
        super().__init__(spec, vectors)
        size = spec["embedding_size"] if vectors is None else vectors.dimension
        context = recurrent_layer(size, spec["hidden_size"], Recurrence.of(spec), spec["layers"], spec["dropout"])
        self.parts = nn.ModuleDict({"embedding": nn.Embedding(len(self.items), size), "context": context})
        self.dropout = nn.Dropout(spec["dropout"])
        self.head = nn.Linear(spec["hidden_size"], len(self.items))
        nn.init.normal_(self.parts["embedding"].get_parameter("weight"), std=0.3)

    def collate(self, examples: Sequence[Example], target: str | None = None) -> Batch:
        batch = super().collate(examples, target)
        if self.vectors is None:
            return batch
        covered = [item for item in {item for each in examples for item in each.input} if self.vectors.covers(item)]
        rows = {item: row for row, item in enumerate(covered, 1)}
        table = np.concatenate([np.zeros((1, self.vectors.dimension), np.float32), self.vectors.lookup(covered)])
        found = np.zeros(batch["given"].shape, np.int64)
        for row, example in zip(found, examples, strict=True):
            row[1 : len(example.input) + 1] = [rows.get(item, 0) for item in example.input]
        return batch | {"vectors": torch.from_numpy(table[found]), "is_covered": torch.from_numpy(found > 0)}

    def encode(self, batch: Batch) -> Tensor:
        inputs = self.parts["embedding"](batch["given"])
        if self.vectors is not None:
            inputs = torch.where(batch["is_covered"][..., None], batch["vectors"], inputs)
        return self.dropout(self.parts["context"](self.dropout(inputs))[0])

    def scores(self, states: Tensor) -> Tensor:
        return self.head(states)
