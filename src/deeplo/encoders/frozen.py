"""The features of a frozen encoder. They are computed when first asked for, and only then is the encoder loaded."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray

from deeplo.core.countdown import Countdown, Emit, one_off
from deeplo.core.examples import Text
from deeplo.core.system.device import device_for
from deeplo.core.system.files import hash_of, read_json, replacing, write_json
from deeplo.encoders.checkpoint import Checkpoint
from deeplo.encoders.feature_cache import FeatureCache
from deeplo.encoders.onednn import use_onednn
from deeplo.encoders.transformer import Shape, Transformer, shape_of
from deeplo.encoders.usage import PLAIN, Usage

_FORMAT = 1  # raise it when the same text would get other features
_PIECES_IN_A_BATCH = {"cpu": 512, "cuda": 8192}  # on a CPU, more would only add padding
_BYTES_IN_MEMORY = 1 << 30

Features = dict[Text, NDArray[np.float32]]


def cached_shape(checkpoint: Checkpoint, cache: Path) -> Shape:
    """Return the encoder's depth and width. They are cached, since reading its config takes seconds of imports."""
    path = cache / "features" / f"{checkpoint.revision}.json"
    if not path.exists():
        with replacing(path) as scratch:
            write_json(scratch, shape_of(checkpoint))
    return Shape(*read_json(path))


def device_of(accelerator: str) -> str:
    return "cuda" if accelerator in ("auto", "gpu", "cuda") and torch.cuda.is_available() else "cpu"


class FrozenEncoder:
    """Encodes a sentence as [words, width] and a string as [1, width]. Features go to disk only with a `cache`."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        layer: int,
        width: int,
        cache: Path | None = None,
        emit: Emit = lambda event: None,
        accelerator: str = "auto",
        usage: Usage = PLAIN,
    ) -> None:
        self.checkpoint, self.layer, self.emit, self.usage = checkpoint, layer, emit, usage
        self.width, self.device = width, device_of(accelerator)
        name = hash_of([_FORMAT, checkpoint.revision, layer, *([] if usage == PLAIN else [asdict(usage)])])[:32]
        self.identity = name
        self._disk = None if cache is None else FeatureCache(cache / "features" / f"{name}.sqlite", width)
        self._letters = None if cache is None else FeatureCache(cache / "features" / f"{name}-letters.sqlite", 2)
        self._memory: Features = {}
        self._bytes, self._most_bytes = 0, _BYTES_IN_MEMORY

    @property
    def transformer(self) -> Transformer:
        return _loaded(self.checkpoint, self.layer, self.device, self.usage)

    def unknown_share(self, texts: Sequence[Text]) -> float:
        """Return the share of the texts' letters that fall into the encoder's unknown piece."""
        counts = {} if self._letters is None else self._letters.read(texts)
        if absent := [text for text in texts if text not in counts]:
            with one_off(self.emit):
                splitter = self.transformer.splitter
            counts |= {text: np.array([splitter.unknown_letters(text)], np.float32) for text in absent}
            if self._letters is not None:
                self._letters.write(counts)
        unknown, letters = sum(counts.values(), np.zeros((1, 2)))[0]
        return float(unknown / max(letters, 1))

    def prepare(self, texts: Iterable[Text]) -> None:
        """Encode all these texts into the disk cache at once, which fills batches and lets us estimate the time."""
        if self._disk is not None and (absent := self._disk.absent(self._not_in_memory(texts))):
            with one_off(self.emit):
                for features in self._computed(absent):
                    self._disk.write(features)

    def __call__(self, texts: Sequence[Text]) -> list[NDArray[np.float32]]:
        known = {text: matrix for text in texts if (matrix := self._memory.get(text)) is not None}
        if wanted := [text for text in dict.fromkeys(texts) if text not in known]:
            if self._bytes > self._most_bytes:
                self.forget()
            self.prepare(wanted)
            found = {} if self._disk is None else self._disk.read(wanted)
            for features in self._computed([text for text in wanted if text not in found]):
                found |= features
            known |= found
            self._memory |= known
            self._bytes += sum(matrix.nbytes for matrix in found.values())
        return [known[text] for text in texts]  # not from `_memory`, which another thread may have emptied

    def forget(self) -> None:
        """Free the features that are held in memory."""
        self._memory, self._bytes = {}, 0

    def _not_in_memory(self, texts: Iterable[Text]) -> list[Text]:
        return [text for text in dict.fromkeys(texts) if text not in self._memory]

    def _computed(self, texts: Sequence[Text]) -> Iterator[Features]:
        if not texts:
            return
        transformer = self.transformer
        lengths = {text: sum(len(each.pieces) for each in transformer.splitter.windows(text)) for text in texts}
        countdown = Countdown(self.emit, "encoding", "subwords", sum(lengths.values()))
        batches: list[list[Text]] = [[]]
        for text in sorted(texts, key=lengths.__getitem__):
            if batches[-1] and (len(batches[-1]) + 1) * lengths[text] > _PIECES_IN_A_BATCH[self.device]:
                batches.append([])
            batches[-1].append(text)
        for batch in batches:
            yield self._encode(transformer, batch)
            countdown.advance(sum(lengths[text] for text in batch))

    @torch.no_grad()
    def _encode(self, transformer: Transformer, texts: Sequence[Text]) -> Features:
        words = [1 if isinstance(text, str) else len(text) for text in texts]
        batch = transformer.collate([transformer.splitter.windows(text) for text in texts], max(words))
        moved = {name: tensor.to(self.device) for name, tensor in batch.items()}
        states = transformer(moved, len(texts), max(words)).cpu().numpy()
        return {text: matrix[:count].copy() for text, matrix, count in zip(texts, states, words, strict=True)}

    def save(self, folder: Path) -> None:
        """An unchanged encoder from the hub is stored by name. Any other is copied."""
        source = {"encoder": self.checkpoint.name, "revision": self.checkpoint.revision, "usage": asdict(self.usage)}
        write_json(folder / "encoder.json", source | {"layer": self.layer, "width": self.width})
        if self.checkpoint.name is None:
            self.transformer.save(folder / "encoder")

    @staticmethod
    def load(folder: Path) -> "FrozenEncoder":
        spec = read_json(folder / "encoder.json")
        if spec["encoder"] is None:
            checkpoint = Checkpoint.of_folder(folder / "encoder")
        else:
            checkpoint = Checkpoint.on_hub(spec["encoder"], spec["revision"], None)
        return FrozenEncoder.for_predicting(checkpoint, spec["layer"], spec["width"], Usage(**spec["usage"]))

    @staticmethod
    def for_predicting(checkpoint: Checkpoint, layer: int, width: int, usage: Usage) -> "FrozenEncoder":
        """Return the encoder of a saved model. It caches nothing, so that its memory stays flat."""
        encoder = FrozenEncoder(checkpoint, layer, width, accelerator=device_for(is_encoder=True), usage=usage)
        encoder._most_bytes = 0
        return encoder

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class TunedEncoder(FrozenEncoder):
    """An encoder that was trained in memory and is now frozen. Its features are never written to disk."""

    def __init__(self, base: FrozenEncoder, transformer: Transformer) -> None:
        unnamed = replace(base.checkpoint, name=None, revision="tuned")
        super().__init__(unnamed, base.layer, base.width, None, base.emit, base.device, base.usage)
        self._transformer = transformer.eval()

    @property
    def transformer(self) -> Transformer:
        return self._transformer


@functools.lru_cache(maxsize=1)
def _loaded(checkpoint: Checkpoint, layer: int, device: str, usage: Usage) -> Transformer:
    """Load the encoder once for all the folds, rounds and runs of a process."""
    use_onednn(transformer := Transformer(checkpoint, layer, usage))
    return transformer.to(device)
