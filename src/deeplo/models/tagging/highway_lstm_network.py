"""The network of `highway_lstm`."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from deeplo.core.examples import Example
from deeplo.core.vectors.table import Vectors
from deeplo.models.nn.labeller import Labeller
from deeplo.models.nn.layers.encoders import SymbolEmbedding
from deeplo.models.nn.layers.highway import CharacterConvolution, HighwayStack
from deeplo.models.nn.layers.padding import padded
from deeplo.models.nn.recurrence import Recurrence
from deeplo.models.nn.spelling import both_ends
from deeplo.models.nn.stored import Spec
from deeplo.models.vocabulary import UNKNOWN, Vocabulary
from deeplo.training.network import Batch

_WINDOW = 5
_WORD_END_CHARACTERS = 6  # of a longer word only this many at each end are read, since all are padded to the longest


class HighwayLstmNetwork(Labeller):
    """h = HighwayStack([w_i; v_i; p_i]): a lower-cased word's embedding, its characters, and whether it is the focus.

    Ikhwantri et al. 2018, Figure 1. With word vectors, w is the word's vector plus a trained change that starts at
    zero. That trains as starting from the vectors would, and leaves theirs to words that training never met.
    `types` [B, T] points into `words` [W], `characters` [W, C] and `vectors` [W, dimension].
    """

    kind = "highway_lstm"

    def __init__(self, spec: Spec, vectors: Vectors | None = None) -> None:
        super().__init__(spec, vectors)
        self.known_words, self.known_characters = Vocabulary(spec["words"]), Vocabulary(spec["characters"])
        word_size = spec["word_size"] if vectors is None else vectors.dimension
        words = SymbolEmbedding(len(self.known_words), word_size, spec["word_dropout"])
        if vectors is not None:
            nn.init.zeros_(words.weight)
        input_size = word_size + spec["char_size"] + spec["predicate_size"]
        self.parts = nn.ModuleDict(
            {
                "chars": CharacterConvolution(len(self.known_characters), spec["char_size"], _WINDOW),
                "words": words,
                "predicate": nn.Embedding(2, spec["predicate_size"]),
                "context": HighwayStack(
                    input_size, spec["hidden_size"], spec["layers"], spec["dropout"], Recurrence.of(spec)
                ),
            }
        )
        self.add_head(spec["hidden_size"])
        self.head.sums_loss = True  # the gradients of a mean fall below AdaDelta's ε, which makes it slow to start

    def inputs(self, examples: Sequence[Example]) -> Batch:
        types = list(dict.fromkeys(word for example in examples for word in example.input))
        numbers = {word: number for number, word in enumerate(types)}
        spellings = [self.known_characters.encode(both_ends(word, _WORD_END_CHARACTERS)) or [UNKNOWN] for word in types]
        batch = {
            "types": padded([[numbers[word] for word in example.input] for example in examples]),
            "focus": torch.tensor([-1 if example.focus is None else example.focus for example in examples]),
            "words": torch.tensor(self.known_words.encode(word.lower() for word in types)),
            "characters": padded(spellings),
            "word_lengths": torch.tensor([len(spelling) for spelling in spellings]),
        }
        if self.vectors is not None:
            batch["vectors"] = torch.from_numpy(self.vectors.lookup(types))
        return batch

    def encode(self, batch: Batch) -> Tensor:
        types = batch["types"]
        words = self.parts["words"](batch["words"][types])
        if self.vectors is not None:
            words = words + batch["vectors"][types]
        spelt = nn.functional.embedding(types, self.parts["chars"](batch["characters"], batch["word_lengths"]))
        is_focus = torch.arange(types.shape[1], device=types.device) == batch["focus"][:, None]
        inputs = torch.cat([words, spelt, self.parts["predicate"](is_focus.long())], dim=2)
        return self.parts["context"](inputs, batch["lengths"])
