"""Two tables of word vectors, mapped into one space and added up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from deeplo.core.system.files import write_json
from deeplo.core.vectors.table import MIXTURE, Vectors

WORDS_AT_A_TIME = 4096
Rows = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Kernel:
    """The kernel k(x, z) for each z of `landmarks` [m, d]: exp(-‖x - z‖² / 2σ²) with σ = `width`, or else x · z."""

    landmarks: NDArray[np.float64]
    width: float | None = None

    @classmethod
    def identity(cls, dimension: int) -> "Kernel":
        return cls(np.eye(dimension))

    def __call__(self, rows: NDArray[np.floating]) -> NDArray[np.float64]:
        """Map rows [n, d] to kernel values [n, m]."""
        values = rows @ self.landmarks.T
        if self.width is None:
            return values
        values -= np.square(rows, dtype=np.float64).sum(axis=1, keepdims=True) / 2 + self._half_squares
        return np.exp(values / self.width**2)

    @cached_property
    def _half_squares(self) -> NDArray[np.float64]:
        return np.square(self.landmarks).sum(axis=1) / 2


@dataclass(frozen=True, eq=False)
class View:
    """A table in another space: x becomes (k(x) - `centre`) W, with `weights` W [landmarks, dimension]."""

    table: Vectors
    kernel: Kernel
    centre: NDArray[np.float64]
    weights: NDArray[np.float64]

    def lookup(self, words: Sequence[str]) -> Rows:
        """Return the words' mapped vectors. A word that gets zeros from the table keeps them."""
        found = np.zeros((len(words), self.weights.shape[1]), np.float32)
        for start in range(0, len(words), WORDS_AT_A_TIME):
            rows = self.table.lookup(words[start : start + WORDS_AT_A_TIME])
            known = np.flatnonzero(rows.any(axis=1))
            found[start + known] = (self.kernel(rows[known]) - self.centre) @ self.weights
        return found

    def leading(self, dimension: int, factor: float) -> "View":
        return replace(self, weights=self.weights[:, :dimension] * factor)


def mixed(first: Rows, second: Rows, shares: Sequence[float]) -> Rows:
    """Return the weighted sum of two views' rows. A word that only one view has gets that row unweighted."""
    in_both = first.any(axis=1, keepdims=True) & second.any(axis=1, keepdims=True)
    return np.where(in_both, shares[0] * first + shares[1] * second, first + second)


class MixedVectors(Vectors):
    """A mixture of two tables. Only the rows of `words` are stored; others are computed, as a generic table is vast."""

    def __init__(self, words: Sequence[str], matrix: Rows, views: Sequence[View], shares: Sequence[float]) -> None:
        super().__init__(words, matrix)
        self.views = views
        self.shares = shares

    def vocabulary(self) -> Iterable[str]:
        return dict.fromkeys(chain(self.words, *(view.table.vocabulary() for view in self.views)))

    def covers(self, word: str) -> bool:
        has_row = word in self._rows and bool(self.matrix[self._rows[word]].any())
        return has_row or any(view.table.covers(word) for view in self.views)

    def lookup(self, words: Sequence[str]) -> Rows:
        numbers = np.array([self._rows.get(word, -1) for word in words], np.intp)
        found = np.array(self.matrix[numbers])
        if others := np.flatnonzero(numbers < 0).tolist():
            first, second = (view.lookup([words[index] for index in others]) for view in self.views)
            found[others] = mixed(first, second, self.shares)
        return found

    def save(self, folder: Path) -> None:
        super().save(folder)
        write_json(folder / MIXTURE, {"shares": self.shares, "widths": [view.kernel.width for view in self.views]})
        for number, view in enumerate(self.views):
            view.table.save(folder / f"table{number}")
            np.savez(
                folder / f"view{number}", landmarks=view.kernel.landmarks, centre=view.centre, weights=view.weights
            )
