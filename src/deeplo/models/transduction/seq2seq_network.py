"""The network of `seq2seq`."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import cast

import torch
from torch import Tensor, nn

from deeplo.core.examples import MAIN, Example, Prediction, Text, nfc
from deeplo.core.vectors.table import Vectors
from deeplo.models.casing import restore_capitals
from deeplo.models.nn.layers.attention import AdditiveAttention, Memory
from deeplo.models.nn.layers.decoder import Decoder, Encoder
from deeplo.models.nn.layers.padding import length_mask, padded
from deeplo.models.nn.layers.search import State, search
from deeplo.models.nn.recurrence import Recurrence
from deeplo.models.nn.stored import Spec, StoredNetwork
from deeplo.models.vocabulary import UNKNOWN, Vocabulary
from deeplo.training.network import Batch

BOUNDARY = 1
_BOUNDARY_ITEM = ""  # first in each vocabulary, and no character
_HIDDEN = "unknown"  # no character either, so it is read as `UNKNOWN`
_WORDS_READ_TOGETHER = 16_384
_WORDS_REMEMBERED = 200_000


class Seq2SeqNetwork(StoredNetwork):
    """p(y | x) = ∏_t softmax(W o_t + b)[y_t], with o the `Decoder`'s outputs as it attends over the `Encoder`'s states.

    In an output, `UNKNOWN` stands for the input's next unknown character, and each is copied once. A batch holds each
    distinct word, or pair, once: `types` [B] points into `source` [W, S] and `target` [W, T], both between boundaries.
    """

    kind = "seq2seq"

    def __init__(self, spec: Spec, vectors: Vectors | None = None) -> None:
        super().__init__(spec)
        self.source_characters = Vocabulary([_BOUNDARY_ITEM, *spec["source_characters"]])
        self.target_characters = Vocabulary([_BOUNDARY_ITEM, *spec["target_characters"]])
        embedding_size, hidden_size, dropout = spec["embedding_size"], spec["hidden_size"], spec["dropout"]
        recurrence = Recurrence.of(spec)
        encoder = Encoder(len(self.source_characters), embedding_size, hidden_size, dropout, recurrence)
        decoder = Decoder(
            len(self.target_characters), embedding_size, hidden_size, encoder.output_size, dropout, recurrence
        )
        attention = AdditiveAttention(encoder.output_size, hidden_size, spec["attention_size"])
        self.parts = nn.ModuleDict({"encoder": encoder, "decoder": decoder, "attention": attention})
        self.head = nn.Linear(hidden_size, len(self.target_characters))

    def collate(self, examples: Sequence[Example], target: str | None = None) -> Batch:
        pairs = [(example.input, "" if target is None else example.labels[target]) for example in examples]
        if target is not None and self.training:
            pairs = _with_hidden_characters(pairs, self.spec["unknown_rate"])
        numbers = {pair: number for number, pair in enumerate(dict.fromkeys(pairs))}
        batch = {"types": torch.tensor([numbers[pair] for pair in pairs])}
        batch["source"], batch["source_lengths"] = _bounded(self.source_characters, [word for word, _ in numbers])
        if target is None:
            batch["code_points"] = padded([list(map(ord, word)) for word, _ in numbers])
        else:
            batch["target"], batch["target_lengths"] = _bounded(self.target_characters, [word for _, word in numbers])
        return batch

    def encode(self, batch: Batch) -> Tensor:
        memory, hidden, cell = self._read(batch)
        return self._write(batch["target"][:, :-1], memory, hidden, cell)[0]

    def loss(self, batch: Batch) -> Tensor:
        """Return the mean negative log-likelihood per output character, counting the closing boundary."""
        following, lengths, types = batch["target"][:, 1:], batch["target_lengths"] - 1, batch["types"]
        chosen = self.head(self.encode(batch)).log_softmax(2).gather(2, following[:, :, None])[:, :, 0]
        return -(chosen * length_mask(lengths, following.shape[1])).sum(1)[types].sum() / lengths[types].sum()

    def decode(self, batch: Batch, beam: int = 1) -> list[Prediction]:
        """Decode with a beam of the given width. The default is greedy, which keeps early stopping cheap."""
        is_unknown, lengths = batch["source"][:, 1:-1] == UNKNOWN, batch["source_lengths"] - 2
        memory, hidden, cell = self._read(batch)
        state = (is_unknown.sum(1), hidden, cell, *memory)
        limits = 2 * lengths + self.spec["most_growth"] + 1
        found = search(self._step, state, BOUNDARY, limits, beam)
        predictions = []
        for output, points, unknowns in zip(found, batch["code_points"].tolist(), is_unknown.tolist(), strict=True):
            copies = [chr(point) for point, unknown in zip(points, unknowns, strict=True) if unknown]
            predictions.append(Prediction(self._spelt(output.symbols, copies), math.exp(output.log_probability)))
        return [predictions[number] for number in batch["types"].tolist()]

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        remaining = iter(examples)
        known: dict[Sequence[str], Prediction] = {}
        while chunk := list(islice(remaining, _WORDS_READ_TOGETHER)):
            if len(known) > _WORDS_REMEMBERED:
                known.clear()
            new = {example.input: example for example in chunk if example.input not in known}
            known.update(zip(new, self._predict_in_any_case(list(new.values())), strict=True))
            yield from (known[example.input] for example in chunk)

    def _predict_in_any_case(self, examples: Sequence[Example]) -> list[Prediction]:
        """Predict each word. If training had no capitals, read it in lower case and restore its capitals."""
        if any(map(str.isupper, self.spec["source_characters"])):
            return self._predict_chunk(examples)
        lowered = self._predict_chunk([replace(example, input=str(example.input).lower()) for example in examples])
        return [
            replace(prediction, label=restore_capitals(str(example.input), str(prediction.label)))
            for example, prediction in zip(examples, lowered, strict=True)
        ]

    def _predict_chunk(self, examples: Sequence[Example]) -> list[Prediction]:
        readable = [example for example in examples if self._can_read(example.input)]
        decoded = dict(zip((each.input for each in readable), super()._predict_chunk(readable), strict=True))
        return [decoded.get(example.input) or Prediction(example.input, 0.0) for example in examples]

    def _final_decode(self, batch: Batch) -> list[Prediction]:
        return self.decode(batch, self.spec["beam"])

    def _can_read(self, word: Sequence[str]) -> bool:
        """Return False for a word in an unknown script or far longer than any in training. Such words are copied."""
        is_too_long = len(word) > max(2 * self.spec["longest_source"], 32)
        return not is_too_long and any(number != UNKNOWN for number in self.source_characters.encode(word))

    def _read(self, batch: Batch) -> tuple[Memory, Tensor, Tensor]:
        source, lengths = batch["source"], batch["source_lengths"]
        states = self.parts["encoder"](source, lengths)
        memory = cast(AdditiveAttention, self.parts["attention"]).remember(
            states, length_mask(lengths, source.shape[1])
        )
        return memory, *cast(Decoder, self.parts["decoder"]).start(states)

    def _write(self, previous: Tensor, memory: Memory, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        decoder = cast(Decoder, self.parts["decoder"])
        states, hidden, cell = decoder(previous, hidden, cell)
        return decoder.output(states, self.parts["attention"](states, memory)), hidden, cell

    def _step(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        uncopied, hidden, cell, *memory = state
        uncopied = uncopied - (previous == UNKNOWN).long()
        outputs, hidden, cell = self._write(previous[:, None], Memory(*memory), hidden, cell)
        scores = self.head(outputs[:, 0])
        # While unknown characters remain to be copied, the probability of ending is added to that of copying.
        must_copy = uncopied > 0
        scores[:, UNKNOWN] = torch.where(must_copy, scores[:, UNKNOWN].logaddexp(scores[:, BOUNDARY]), -torch.inf)
        scores[:, BOUNDARY] = scores[:, BOUNDARY].masked_fill(must_copy, -torch.inf)
        return scores.log_softmax(1), (uncopied, hidden, cell, *memory)

    def _spelt(self, symbols: Sequence[int], copies: Sequence[str]) -> str:
        characters, uncopied = self.spec["target_characters"], iter(copies)
        written = [next(uncopied) if symbol == UNKNOWN else characters[symbol - BOUNDARY - 1] for symbol in symbols]
        return nfc("".join([*written, *uncopied]))


def _bounded(characters: Vocabulary, words: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor]:
    """Encode words between boundary symbols, which also pad them. Return the ids and the lengths."""
    rows = [[BOUNDARY, *characters.encode(word), BOUNDARY] for word in words]
    return padded(rows, BOUNDARY), torch.tensor([len(row) for row in rows])


def _with_hidden_characters(pairs: Sequence[tuple[Text, Text]], rate: float) -> list[tuple[Text, Text]]:
    """Teach copying: in a share of the pairs, a character that both sides have equally often becomes unknown."""
    changed = list(pairs)
    for row in (torch.rand(len(pairs), device="cpu") < rate).nonzero()[:, 0].tolist():
        source, target = pairs[row]
        if kept := [character for character in source if source.count(character) == target.count(character)]:
            hidden = kept[torch.randint(len(kept), (), device="cpu")]
            source, target = (tuple(_HIDDEN if each == hidden else each for each in word) for word in (source, target))
            changed[row] = source, target
    return changed
