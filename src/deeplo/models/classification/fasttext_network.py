"""The network of `fasttext`."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from deeplo.core.examples import Example
from deeplo.core.vectors.table import Vectors
from deeplo.models.classification.mean_vectors import pooled
from deeplo.models.classification.ngrams import hashed_ngrams, texts_of
from deeplo.models.nn.labeller import Labeller
from deeplo.models.nn.stored import Spec
from deeplo.training.network import Batch

_UNSEEN = -1


class FastTextNetwork(Labeller):
    """h = mean_g E[hash(g)] + P v, over a text's n-grams g (Joulin et al. 2017); v is its mean word vector, if any.

    E has a row only for the buckets in `spec["seen"]`, since Adam visits every weight. Other n-grams are left out.
    """

    kind = "fasttext"
    inference_batch_size = 1 << 16

    def __init__(self, spec: Spec, vectors: Vectors | None = None) -> None:
        super().__init__(spec, vectors)
        self._rows = np.full(spec["buckets"], _UNSEEN, np.int32)
        self._rows[spec["seen"]] = np.arange(len(spec["seen"]))
        table = nn.EmbeddingBag(max(len(spec["seen"]), 1), spec["embedding_size"], mode="mean")
        bound = 1 / spec["embedding_size"]  # small, so that a rare n-gram adds little noise
        nn.init.uniform_(table.weight, -bound, bound)
        self.parts = nn.ModuleDict({"ngrams": table})
        if vectors is not None:
            self.parts["vectors"] = nn.Linear(vectors.dimension, spec["embedding_size"], bias=False)
        self.add_head(spec["embedding_size"])

    def inputs(self, examples: Sequence[Example]) -> Batch:
        texts = texts_of(examples)
        hashes = [hashed_ngrams(text, self.spec["word_ngrams"], self.spec["char_ngrams"]) for text in texts]
        rows = self._rows[np.concatenate(hashes) % len(self._rows)]
        seen = np.flatnonzero(rows != _UNSEEN)
        batch = {
            "ngrams": torch.from_numpy(rows[seen]).long(),
            "starts": torch.from_numpy(np.searchsorted(seen, np.cumsum([0, *map(len, hashes[:-1])]))),
        }
        if self.vectors is not None:
            batch["vectors"] = torch.from_numpy(pooled(texts, self.vectors)) / self.vectors.typical_length
        return batch

    def encode(self, batch: Batch) -> Tensor:
        hidden = self.parts["ngrams"](batch["ngrams"], batch["starts"])
        if self.vectors is not None:
            hidden = hidden + self.parts["vectors"](batch["vectors"])
        return hidden[:, None]
