"""Logistic regression on named features and vectors together, with a prior on each word's scores."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from deeplo.core.system.files import read_json, write_json
from deeplo.models.parsing.sentences import Matrix, Names

IMPOSSIBLE = -1e4
"""A prior score that rules a class out."""

_ITERATIONS = 40
_PENALTY = 0.3
_VECTOR_PENALTY = 30.0
_WORDS_FOR_PRUNING = 20_000


@dataclass(frozen=True, eq=False)
class Softmax:
    """p(k | x, z) ∝ exp(prior_k + x·W_k + z·V_k), among the classes of each of several `groups`.

    x has a word's named features, and z is its vector. `weights` W is [names, classes], and is zero for each pair
    that training did not show. `vector_weights` V is [width, classes]. Both have an L2 penalty.
    """

    groups: Sequence[Sequence[str]]
    names: Mapping[str, int]
    weights: Any
    vector_weights: Matrix

    @property
    def classes(self) -> list[str]:
        return list(chain.from_iterable(self.groups))

    @classmethod
    def fit(
        cls, groups: Sequence[Sequence[str]], rows: Sequence[Names], vectors: Matrix, prior: Matrix, gold: NDArray[Any]
    ) -> Self:
        """`gold` [words, groups] has the right class of each group, numbered across all groups."""
        counts, fewest = Counter(chain.from_iterable(rows)), 1 + 2 * (len(rows) > _WORDS_FOR_PRUNING)
        names = {name: number for number, name in enumerate(name for name in counts if counts[name] >= fewest)}
        features, answers = _matrix(rows, names), np.zeros_like(prior)
        np.put_along_axis(answers, gold, 1, axis=1)
        is_free = abs(features).T @ answers > 0
        is_free[names["bias"]] = True
        cells, weights = np.flatnonzero(is_free), np.zeros(is_free.shape, np.float32)
        # L-BFGS needs far fewer steps when frequent features are scaled to the size of the others.
        sizes = (features * features).sum(axis=0)[cells // prior.shape[1]]
        sizes = np.r_[sizes, np.full(vectors.shape[1] * prior.shape[1], 4.0 * len(rows))]
        penalties = np.where(np.arange(len(sizes)) < len(cells), _PENALTY, _VECTOR_PENALTY)
        scale = 1 / np.sqrt(penalties + 0.02 * sizes)

        def unpacked(flat: NDArray[np.float64]) -> tuple[Matrix, Matrix]:
            weights.flat[cells] = flat[: len(cells)]
            return weights, flat[len(cells) :].reshape(vectors.shape[1], prior.shape[1]).astype(np.float32)

        def loss_and_gradient(scaled: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            sparse_part, dense_part = unpacked(flat := scaled * scale)
            logs = _normalised(prior + features @ sparse_part + vectors @ dense_part, groups)
            errors = np.exp(logs.clip(-30)) - answers
            gradient = np.r_[(features.T @ errors).flat[cells], (vectors.T @ errors).ravel()] + penalties * flat
            loss = penalties @ flat**2 / 2 - np.take_along_axis(logs, gold, axis=1).sum(dtype=np.float64)
            return float(loss), gradient * scale

        options = {"maxiter": _ITERATIONS, "maxcor": 6, "ftol": 1e-4}
        best = optimize.minimize(loss_and_gradient, 0 * scale, jac=True, method="L-BFGS-B", options=options).x
        sparse_part, dense_part = unpacked(best * scale)
        return cls(groups, names, sparse.csr_array(sparse_part), dense_part)

    def log_probabilities(self, rows: Sequence[Names], vectors: Matrix, prior: Matrix) -> Matrix:
        scores = (_matrix(rows, self.names) @ self.weights).toarray() + vectors @ self.vector_weights
        return _normalised(prior + scores, self.groups)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        write_json(folder / "softmax.json", {"groups": self.groups, "names": list(self.names)})
        sparse.save_npz(folder / "weights.npz", self.weights)
        np.save(folder / "vector_weights.npy", self.vector_weights)

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored, weights = read_json(folder / "softmax.json"), sparse.load_npz(folder / "weights.npz")
        names = {name: number for number, name in enumerate(stored["names"])}
        return cls(stored["groups"], names, weights, np.load(folder / "vector_weights.npy", allow_pickle=False))


def _matrix(rows: Sequence[Names], names: Mapping[str, int]) -> Any:
    ends = np.cumsum([0, *map(len, rows)])
    columns = np.array([names.get(name, len(names)) for row in rows for name in row], np.int32)
    values = np.array([value for row in rows for value in row.values()], np.float32)
    return sparse.csr_array((values, columns, ends), (len(rows), len(names) + 1))[:, :-1]


def _normalised(scores: Matrix, groups: Sequence[Sequence[str]]) -> Matrix:
    """Return the log-softmax within each group of columns."""
    sizes = [len(group) for group in groups]
    starts = list(accumulate(sizes[:-1], initial=0))
    scores = scores - np.maximum.reduceat(scores, starts, axis=1).repeat(sizes, axis=1)
    return scores - np.log(np.add.reduceat(np.exp(scores.clip(-30)), starts, axis=1)).repeat(sizes, axis=1)
