"""Comparing the nearest neighbours of words in two tables, which may have different dimensions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deeplo.core.vectors.table import Vectors

NEIGHBOURS = 10


class Move(NamedTuple):
    """`kept` is the share of a word's nearest neighbours `before` that are still among them `after`."""

    word: str
    kept: float
    before: list[str]
    after: list[str]


def moves(words: Sequence[str], before: Vectors, after: Vectors) -> list[Move]:
    """Compare each word's neighbours among `words`, at least two, in both tables. The most changed come first."""
    found = []
    for word, *rows in zip(words, _nearest(words, before), _nearest(words, after), strict=True):
        old, new = ([words[number] for number in row] for row in rows)
        found.append(Move(word, len({*old} & {*new}) / len(old), old, new))
    return sorted(found, key=lambda move: move.kept)


def _nearest(words: Sequence[str], vectors: Vectors) -> NDArray[np.intp]:
    """Return the indices of each word's nearest neighbours by cosine, [words, neighbours], nearest first."""
    rows = vectors.lookup(words)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    distances = -rows @ rows.T
    np.fill_diagonal(distances, np.inf)
    count = min(NEIGHBOURS, len(words) - 1)
    nearest = distances.argpartition(count, axis=1)[:, :count]
    return np.take_along_axis(nearest, np.take_along_axis(distances, nearest, axis=1).argsort(axis=1), axis=1)
