"""The network of `nmt`. B is the batch, S and T source and target positions, H the hidden size."""

import math
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Self, cast

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

from deeplo.core.examples import Example, Prediction, nfc
from deeplo.core.text.tokens import joined
from deeplo.core.vectors.table import Vectors
from deeplo.encoders.vision import ImageFeatures
from deeplo.models.nn.layers.attention import AdditiveAttention, Memory
from deeplo.models.nn.layers.encoders import SymbolEmbedding
from deeplo.models.nn.layers.gru import BiGRU, GRUCell, dropout_mask
from deeplo.models.nn.layers.padding import length_mask, padded
from deeplo.models.nn.layers.search import State, search
from deeplo.models.nn.stored import Spec, StoredNetwork
from deeplo.models.translation.subwords import SubwordSplitter
from deeplo.models.vocabulary import UNKNOWN, Vocabulary
from deeplo.training.network import Batch

BOUNDARY = 1
_BOUNDARY_ITEM = ""  # first in each vocabulary, and no token
_VISION = "vision"
_EMBEDDING_DEVIATION = 0.15
_UNKNOWN_RATE = 0.02  # of source tokens in training, so that an unknown one is no surprise later


class ImageProjection(nn.Module):
    """W_m d, with d = W² (W¹ q + b¹) + b² (equation 1 of Dutta Chowdhury et al. 2018): [B, features] give [B, size]."""

    def __init__(self, features: int, hidden_size: int, size: int, dropout: float) -> None:
        super().__init__()
        sizes = (features, hidden_size), (hidden_size, hidden_size), (hidden_size, size)
        self.layers = nn.Sequential(nn.Dropout(dropout), *(nn.Linear(*each) for each in sizes))

    def forward(self, images: Tensor) -> Tensor:
        return self.layers(images)


class NmtNetwork(StoredNetwork):
    """s_t = GRU(s_t-1, [E y_t-1; c_t-1]), c_t attends from s_t, and p(y_t) = softmax(E tanh(W [s_t; c_t; E y_t-1])).

    s_0 = tanh(W_di [→h_N; ←h_1] + b). With `image` "decoder", W_m d is added inside that tanh (equation 3); with
    "encoder", both directions of the encoder start from tanh(W d + b) instead of zero (equation 2).
    """

    kind = "nmt"
    inference_batch_size = 8192  # characters

    def __init__(self, spec: Spec, vectors: Vectors | None = None) -> None:
        super().__init__(spec)
        self.splitters = {side: SubwordSplitter(spec[side]["subwords"]) for side in ("source", "target")}
        self.vocabularies = {side: Vocabulary([_BOUNDARY_ITEM, *spec[side]["tokens"]]) for side in self.splitters}
        self.images = ImageFeatures(**spec["images"]) if spec["images"] else None
        size, hidden, self.rate = spec["embedding_size"], spec["hidden_size"], spec["dropout"]
        self.parts = nn.ModuleDict(
            {
                "source": SymbolEmbedding(len(self.vocabularies["source"]), size, _UNKNOWN_RATE),
                "target": nn.Embedding(len(self.vocabularies["target"]), size),
                "encoder": BiGRU(size, hidden, self.rate),
                "bridge": nn.Linear(2 * hidden, hidden),
                "decoder": GRUCell(size + 2 * hidden, hidden),
                "attention": AdditiveAttention(2 * hidden, hidden, hidden),
                "readout": nn.Linear(3 * hidden + size, size),
            }
        )
        self.head = nn.ParameterDict({"bias": torch.zeros(len(self.vocabularies["target"]))})
        for side in self.vocabularies:
            nn.init.normal_(cast(Tensor, self.parts[side].weight), std=_EMBEDDING_DEVIATION)
        if self.images is not None:
            starts = 2 * hidden if spec["image"] == "encoder" else hidden
            self.parts["image"] = ImageProjection(len(self.images.mean), hidden, starts, self.rate)
        self._numbers: dict[tuple[str, str], list[int]] = {}

    @property
    def reads_images(self) -> bool:
        return self.images is not None

    def save(self, folder: Path) -> None:
        super().save(folder)
        if self.images is not None and isinstance(self.images.encoder, Path):
            shutil.copytree(self.images.encoder, folder / _VISION)

    @classmethod
    def load(cls, folder: Path) -> Self:
        network = super().load(folder)
        if network.images is not None and (folder / _VISION).exists():
            network.images.encoder = (folder / _VISION).absolute()
        return network

    def collate(self, examples: Sequence[Example], target: str | None = None) -> Batch:
        texts = {"source": [example.input for example in examples]}
        if target is not None:
            texts["target"] = [example.labels[target] for example in examples]
        batch = {}
        for side, sentences in texts.items():
            rows = [self._encoded(side, str(sentence)) for sentence in sentences]
            batch[side], batch[f"{side}_lengths"] = padded(rows, BOUNDARY), torch.tensor([len(row) for row in rows])
        if self.images is not None:
            batch["images"] = torch.from_numpy(self.images.of(examples))
        return batch

    def _encoded(self, side: str, text: str) -> list[int]:
        """Encode a sentence, ending in a boundary. Training sentences are cached, since every epoch repeats them."""
        if (numbers := self._numbers.get((side, text))) is None:
            numbers = [*self.vocabularies[side].encode(self.splitters[side](text)), BOUNDARY]
            if self.training:
                self._numbers[side, text] = numbers
        return numbers

    def encode(self, batch: Batch) -> Tensor:
        """Return [s_t; c_t; E y_t-1] for each target token, in the order of `_packed`, so padding is skipped."""
        previous = _packed(nn.functional.pad(batch["target"][:, :-1], (1, 0), value=BOUNDARY), batch)
        memory, hidden, context = self._read({name: tensor[previous.sorted_indices] for name, tensor in batch.items()})
        embedded = self.parts["target"](previous.data).split(previous.batch_sizes.tolist())
        masks = [dropout_mask(like, self.rate, self.training) for like in (embedded[0], context, hidden)]
        steps = []
        for words in embedded:
            if (rows := len(words)) < len(hidden):
                hidden, context, masks = hidden[:rows], context[:rows], [mask[:rows] for mask in masks]
                memory = Memory(*(tensor[:rows] for tensor in memory))
            hidden, context = self._advance(words * masks[0], context * masks[1], hidden, masks[2], memory)
            steps.append(torch.cat([hidden, context, words], 1))
        return torch.cat(steps)

    def loss(self, batch: Batch) -> Tensor:
        """Return the mean negative log-likelihood per token, counting the closing boundary."""
        return nn.functional.cross_entropy(self._scores(self.encode(batch)), _packed(batch["target"], batch).data)

    def decode(self, batch: Batch) -> list[Prediction]:
        memory, hidden, context = self._read(batch)
        limits = (self.spec["growth"] * batch["source_lengths"]).long() + 5
        tokens = self.spec["target"]["tokens"]
        return [
            Prediction(nfc(joined(tokens[n - BOUNDARY - 1] for n in found.symbols)), math.exp(found.log_probability))
            for found in search(self._step, (hidden, context, *memory), BOUNDARY, limits, self.spec["beam"])
        ]

    def _read(self, batch: Batch) -> tuple[Memory, Tensor, Tensor]:
        """Encode the source. Return the attention's memory, the first state s_0 and the first context c_0."""
        source, lengths, size = batch["source"], batch["source_lengths"], self.spec["hidden_size"]
        embedded = self.parts["source"](source)
        zeros = embedded.new_zeros(len(source), 2 * size)
        seen = {self.spec["image"]: self.parts["image"](batch["images"])} if self.images is not None else {}
        states = self.parts["encoder"](embedded, lengths, seen.get("encoder", zeros).tanh())
        last = states[torch.arange(len(source), device=source.device), lengths - 1, :size]
        hidden = self.parts["bridge"](torch.cat([last, states[:, 0, size:]], 1)) + seen.get("decoder", 0)
        attention = cast(AdditiveAttention, self.parts["attention"])
        return attention.remember(states, length_mask(lengths, source.shape[1])), hidden.tanh(), zeros

    def _advance(
        self, previous: Tensor, context: Tensor, hidden: Tensor, mask: Tensor, memory: Memory
    ) -> tuple[Tensor, Tensor]:
        cell = cast(GRUCell, self.parts["decoder"])
        hidden = cell(cell.input(torch.cat([previous, context], 1)), hidden, mask)
        return hidden, self.parts["attention"](hidden[:, None], memory)[:, 0]

    def _scores(self, steps: Tensor) -> Tensor:
        outputs = nn.functional.dropout(self.parts["readout"](steps).tanh(), self.rate, self.training)
        return nn.functional.linear(outputs, cast(Tensor, self.parts["target"].weight), cast(Tensor, self.head.bias))

    def _step(self, symbols: Tensor, state: State) -> tuple[Tensor, State]:
        hidden, context, *memory = state
        previous = self.parts["target"](symbols)
        hidden, context = self._advance(previous, context, hidden, torch.ones_like(hidden), Memory(*memory))
        scores = self._scores(torch.cat([hidden, context, previous], 1))
        scores[:, UNKNOWN] = -torch.inf
        return scores.log_softmax(1), (hidden, context, *memory)


def _packed(symbols: Tensor, batch: Batch) -> PackedSequence:
    return pack_padded_sequence(symbols, batch["target_lengths"].cpu(), batch_first=True, enforce_sorted=False)
