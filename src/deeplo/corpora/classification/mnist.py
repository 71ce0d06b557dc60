"""The handwritten digits of LeCun et al. 1998, as sequences of pixels in one fixed random order (Le et al. 2015)."""

import gzip
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from deeplo.core.examples import Corpus
from deeplo.core.task import Task
from deeplo.datasets.dataset import SPLITS, Dataset
from deeplo.datasets.downloads import Pin, find_pin

_SIDE = 28
_FILES = {"images-idx3": 16, "labels-idx1": 8}  # with the bytes of their headers
_SHADES = np.array([f"{shade / 255:.3f} " for shade in range(256)], dtype=bytes)


@dataclass(frozen=True, kw_only=True)
class PermutedMnist(Dataset):
    """A smaller `side` averages squares of pixels. With `stand_in`, all three splits come from the test digits."""

    side: Literal[28, 14, 7] = 28
    stand_in: bool = True

    def tasks(self) -> Sequence[str]:
        return ("classification",)

    def pins(self) -> Sequence[Pin]:
        return [_pin(part, name) for part in self._parts() for name in _FILES]

    def _parts(self) -> list[str]:
        return ["t10k"] if self.stand_in else ["train", "t10k"]

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        pixels, digits = (np.concatenate([_read(part, name) for part in self._parts()]) for name in _FILES)
        squares = pixels.reshape(-1, self.side, _SIDE // self.side, self.side, _SIDE // self.side)
        images = squares.mean((2, 4), dtype=np.float32).round().astype(np.uint8).reshape(len(digits), -1)
        images = images[:, np.random.default_rng(0).permutation(self.side**2)]
        examples = [
            task.example(f"digit:{n}", _SHADES[image].tobytes().decode(), str(digit))
            for n, (image, digit) in enumerate(zip(images, digits, strict=True), 1)
        ]
        if self.stand_in:  # dealt out in turn, since the two halves of the test digits have different writers
            parts = [
                [example for n, example in enumerate(examples) if n % 10 in own] for own in (range(7), [7], [8, 9])
            ]
        else:
            parts = [examples[:50_000], examples[50_000:60_000], examples[60_000:]]
        return {split: Corpus(tuple(part)) for split, part in zip(SPLITS, parts, strict=True)}


def _pin(part: str, name: str) -> Pin:
    return find_pin("sequences", "fgnt/mnist", f"{part}-{name}-ubyte.gz")


def _read(part: str, name: str) -> NDArray[np.uint8]:
    return np.frombuffer(gzip.decompress(_pin(part, name).fetch().read_bytes()), np.uint8, offset=_FILES[name])
