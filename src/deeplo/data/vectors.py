"""A table of word vectors."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from deeplo.data.files import read_json, write_json


class Vectors:
    """`matrix` [words, dimension] has a row for each of `words`. A table is never changed once it is made."""

    def __init__(self, words: Sequence[str], matrix: NDArray[np.floating]) -> None:
        if matrix.ndim != 2 or len(words) != len(matrix):
            raise ValueError(f"{len(words)} words need a matrix with as many rows, not one of shape {matrix.shape}")
        self.words = words
        self.matrix = matrix
        self._rows = {word: row for row, word in enumerate(words)}

    @property
    def dimension(self) -> int:
        return self.matrix.shape[1]

    def lookup(self, words: Sequence[str]) -> NDArray[np.float32]:
        """[words, dimension]: the row of each word, else of its lower case, else zeros."""
        found = np.zeros((len(words), self.dimension), np.float32)
        for index, word in enumerate(words):
            if (row := self._rows.get(word, self._rows.get(word.lower()))) is not None:
                found[index] = self.matrix[row]
        return found

    def save(self, folder: Path) -> None:
        folder.mkdir()
        write_json(folder / "words.json", list(self.words))
        np.save(folder / "matrix.npy", self.matrix, allow_pickle=False)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(read_json(folder / "words.json"), np.load(folder / "matrix.npy", mmap_mode="r", allow_pickle=False))

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self
