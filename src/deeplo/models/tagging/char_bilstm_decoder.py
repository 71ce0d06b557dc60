"""The network with which `char_bilstm` learns to lemmatize or autoencode words beside tagging them."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from deeplo.core.examples import Example, Prediction
from deeplo.core.vectors.table import Vectors
from deeplo.models.nn.layers.encoders import read_symbols
from deeplo.models.nn.layers.padding import length_mask, padded
from deeplo.models.nn.layers.search import State, greedy_search
from deeplo.models.nn.spelling import Spelling
from deeplo.models.nn.stored import Spec, StoredNetwork
from deeplo.models.vocabulary import Vocabulary
from deeplo.training.network import Batch

_BOUNDARY = 0  # outputs are never unknown, so that number is free


class _Writer(nn.Module):
    def __init__(self, symbols: int, embedding_size: int, hidden_size: int, word_size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(symbols, embedding_size)
        self.bridge = nn.Linear(word_size, hidden_size)
        self.lstm = nn.LSTM(embedding_size, hidden_size, batch_first=True)
        self.from_state = nn.Linear(hidden_size, symbols)
        self.from_word = nn.Linear(word_size, symbols, bias=False)


class CharacterDecoder(StoredNetwork):
    """p(y_t | y_<t, v) = softmax(W s_t + U v), with s_t = LSTM(s_t-1, E y_t-1) started from v.

    Kann et al. 2018, equations 3 and 4; v [B, 2H] is the word's `CharacterEncoder` vector. There is no attention,
    so all that the decoder needs must pass through the encoder that the tagger shares.
    """

    kind = "character_decoder"
    head: _Writer

    def __init__(self, spec: Spec, vectors: Vectors | None = None) -> None:
        super().__init__(spec)
        self.spelling = Spelling(spec)
        self.outputs = Vocabulary(spec["outputs"])
        chars = self.spelling.new_encoder()
        self.parts = nn.ModuleDict({"chars": chars})
        self.head = _Writer(len(self.outputs), spec["char_size"], spec["hidden_size"], chars.output_size)

    def collate(self, examples: Sequence[Example], target: str | None = None) -> Batch:
        batch = self.spelling.inputs([example.input for example in examples])
        if target is not None:
            rows = [[_BOUNDARY, *self.outputs.encode(example.labels[target]), _BOUNDARY] for example in examples]
            batch |= {"target": padded(rows), "target_lengths": torch.tensor([len(row) - 1 for row in rows])}
        return batch

    def encode(self, batch: Batch) -> Tensor:
        """No character is hidden, since the decoder could not copy it."""
        return self.spelling.encode(self.parts["chars"], batch, drops=False)[:, None]

    def loss(self, batch: Batch) -> Tensor:
        words, previous, following = self.encode(batch), batch["target"][:, :-1], batch["target"][:, 1:]
        states = read_symbols(
            self.head.lstm, self.head.embedding.weight, previous, batch["target_lengths"], self.head.bridge(words[:, 0])
        )
        scores = self.head.from_state(states) + self.head.from_word(words)
        mask = length_mask(batch["target_lengths"], following.shape[1])
        return -(scores.log_softmax(2).gather(2, following[:, :, None])[:, :, 0] * mask).sum() / mask.sum()

    def decode(self, batch: Batch) -> list[Prediction]:
        words = self.encode(batch)[:, 0]
        cell = self.head.bridge(words)
        start = (cell.tanh(), cell, self.head.from_word(words))
        return [
            Prediction("".join(self.spec["outputs"][symbol - 1] for symbol in symbols), math.exp(log_probability))
            for symbols, log_probability in greedy_search(self._step, start, _BOUNDARY, 2 * batch["word_lengths"] + 5)
        ]

    def _step(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        hidden, cell, from_word = state
        _, (hidden, cell) = self.head.lstm(self.head.embedding(previous[:, None]), (hidden[None], cell[None]))
        return (self.head.from_state(hidden[0]) + from_word).log_softmax(1), (hidden[0], cell[0], from_word)
