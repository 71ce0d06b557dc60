"""The network of `bilstm_max`."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from deeplo.core.errors import InputError
from deeplo.core.examples import Example
from deeplo.core.vectors.table import Vectors
from deeplo.models.classification.mean_vectors import NO_VECTORS
from deeplo.models.classification.ngrams import texts_of, words_of
from deeplo.models.nn.labeller import Labeller
from deeplo.models.nn.layers.padding import length_mask, padded
from deeplo.models.nn.layers.recurrent import BiLSTM
from deeplo.models.nn.recurrence import Recurrence
from deeplo.models.nn.stored import Spec
from deeplo.training.network import Batch


class BilstmMaxNetwork(Labeller):
    """h = max_t BiLSTM(v_1..v_T)_t, in each unit (Conneau et al. 2017, section 3.2.2).

    `types` [B, T] points into `vectors` [W, dimension], and `sizes` [B] counts each text's words.
    """

    kind = "bilstm_max"
    vectors: Vectors

    def __init__(self, spec: Spec, vectors: Vectors | None = None) -> None:
        if vectors is None:
            raise InputError(f"bilstm_max {NO_VECTORS}.")
        super().__init__(spec, vectors)
        context = BiLSTM(vectors.dimension, spec["hidden_size"], Recurrence.of(spec))
        self.parts = nn.ModuleDict({"context": context})
        self.dropout = nn.Dropout(spec["dropout"])
        self.add_head(context.output_size)

    def inputs(self, examples: Sequence[Example]) -> Batch:
        numbers: dict[str, int] = {}
        texts = (words_of(text)[: self.spec["max_words"]] or [""] for text in texts_of(examples))
        rows = [[numbers.setdefault(word, len(numbers)) for word in words] for words in texts]
        return {
            "types": padded(rows),
            "sizes": torch.tensor([len(row) for row in rows]),
            "vectors": torch.from_numpy(self.vectors.lookup(list(numbers))),
        }

    def encode(self, batch: Batch) -> Tensor:
        states = self.parts["context"](self.dropout(batch["vectors"])[batch["types"]], batch["sizes"])
        is_padding = ~length_mask(batch["sizes"], states.shape[1])
        return self.dropout(states.masked_fill(is_padding[:, :, None], -torch.inf).amax(dim=1, keepdim=True))
