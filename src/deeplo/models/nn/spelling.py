"""Words as characters, for the networks that share a `CharacterEncoder`."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from deeplo.models.nn.layers.encoders import CharacterEncoder
from deeplo.models.nn.layers.padding import padded
from deeplo.models.nn.recurrence import Recurrence
from deeplo.models.nn.stored import Spec
from deeplo.models.vocabulary import UNKNOWN, Vocabulary
from deeplo.training.network import Batch

_WORD_END_CHARACTERS = 32  # of a longer word, such as a URL, only this many at each end are read


class Spelling:
    """Turns words into character ids. A `task_symbol`, if the spec has one, is put before every word."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._characters = Vocabulary(spec["characters"])
        self._start = self._characters.encode(filter(None, [spec["task_symbol"]]))

    def new_encoder(self) -> CharacterEncoder:
        spec = self._spec
        sizes = len(self._characters), spec["char_size"], spec["hidden_size"]
        return CharacterEncoder(*sizes, spec["char_dropout"], Recurrence.of(spec))

    def inputs(self, words: Sequence[Sequence[str]]) -> Batch:
        rows = [
            self._start + self._characters.encode(both_ends(word, _WORD_END_CHARACTERS)) or [UNKNOWN] for word in words
        ]
        return {"characters": padded(rows), "word_lengths": torch.tensor([len(row) for row in rows])}

    def encode(self, encoder: nn.Module, batch: Batch, drops: bool = True) -> Tensor:
        return encoder(batch["characters"], batch["word_lengths"], is_marked=bool(self._start), drops=drops)


def both_ends(word: Sequence[str], count: int) -> Sequence[str]:
    if len(word) <= 2 * count:
        return word
    return [*word[:count], *word[-count:]]
