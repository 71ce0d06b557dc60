"""One vector for each whole text from a frozen encoder, for models and queries that are not networks."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from deeplo.core.system.libraries import require_library

require_library("transformers")  # before the imports that need it: a saved model may come from another machine

from deeplo.encoders.frozen import FrozenEncoder  # noqa: E402


@dataclass(frozen=True)
class TextVectors:
    frozen: FrozenEncoder
    width: int

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return [texts, width], with rows of length 1. An empty text gets zeros."""
        filled = [number for number, text in enumerate(texts) if text]
        vectors = np.zeros((len(texts), self.width), np.float32)
        for number, matrix in zip(filled, self.frozen([texts[number] for number in filled]), strict=True):
            vectors[number] = matrix[0] / (np.linalg.norm(matrix[0]) or 1)
        return vectors

    def save(self, folder: Path) -> None:
        self.frozen.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        frozen = FrozenEncoder.load(folder)
        return cls(frozen, frozen.width)
