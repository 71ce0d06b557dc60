"""Regularised canonical correlation analysis of two tables, with any kernel (Hardoon et al. 2004)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.spatial.distance import pdist

from deeplo.core.errors import require
from deeplo.core.vectors.mixed import WORDS_AT_A_TIME, Kernel, View
from deeplo.core.vectors.table import Vectors

_ROWS_FOR_THE_MEDIAN = 1000
_JITTER = 1e-8  # words may share a vector, and then the landmarks' Gram matrix is singular
_NEGLIGIBLE = 1e-10


def gaussian_kernel(table: Vectors, words: Sequence[str], landmarks: int) -> Kernel:
    """Build a kernel with the first words as landmarks. σ is the median distance in an even sample of words."""
    distances = pdist(table.lookup(words[:: -(-len(words) // _ROWS_FOR_THE_MEDIAN)]))
    width = float(np.median(distances[distances > 0])) if distances.any() else 1.0
    return Kernel(table.lookup(words[:landmarks]).astype(np.float64), width)


class _Components(NamedTuple):
    """Principal `axes` [landmarks, components] in a kernel's feature space, scaled so that `variances` sum to 1."""

    axes: NDArray[np.float64]
    variances: NDArray[np.float64]


class CanonicalCorrelation:
    """Finds f(x) = k(x) a and g(y) = k(y) b that maximise cov(f, g) / √((var f + r v ‖f‖²) (var g + r w ‖g‖²)).

    The norms are those of the kernels' feature spaces, and v and w the tables' total variances there, so that one
    `regularization` r suits any scale. If every word is a landmark, this is exact kernel CCA. With fewer it is
    Nyström's approximation: all words count, and memory does not grow with them. `Kernel.identity` gives linear CCA.
    """

    def __init__(self, tables: Sequence[Vectors], kernels: Sequence[Kernel], words: Sequence[str]) -> None:
        self.tables, self.kernels = tables, kernels
        split = len(kernels[0].landmarks)
        mean, covariance = self._moments(words)
        self._centres = mean[:split], mean[split:]
        self._x = _components(covariance[:split, :split], kernels[0])
        self._y = _components(covariance[split:, split:], kernels[1])
        self._cross = self._x.axes.T @ covariance[:split, split:] @ self._y.axes

    def views(self, regularization: float, dimension: int) -> list[View]:
        """Return the projections f and g, most correlated first, from the SVD of the whitened covariance."""
        for_x, for_y = ((side.variances + regularization) ** -0.5 for side in (self._x, self._y))
        whitened = for_x[:, None] * self._cross * for_y
        size = len(whitened)
        squares, left = linalg.eigh(whitened @ whitened.T, subset_by_index=(max(size - dimension, 0), size - 1))
        order = np.flatnonzero(squares >= _NEGLIGIBLE * squares[-1])[::-1]
        left = left[:, order]
        right = whitened.T @ left / np.sqrt(squares[order])
        weights = self._x.axes * for_x @ left, self._y.axes * for_y @ right
        return list(map(View, self.tables, self.kernels, self._centres, weights))

    def _moments(self, words: Sequence[str]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return the mean and covariance of [k(x); k(y)] over the words."""
        size = sum(len(kernel.landmarks) for kernel in self.kernels)
        total, products = np.zeros(size), np.zeros((size, size))
        for start in range(0, len(words), WORDS_AT_A_TIME):
            some = words[start : start + WORDS_AT_A_TIME]
            joint = np.hstack([k(table.lookup(some)) for k, table in zip(self.kernels, self.tables, strict=True)])
            total += joint.sum(axis=0)
            products += joint.T @ joint
        mean = total / len(words)
        return mean, products / len(words) - np.outer(mean, mean)


def _components(covariance: NDArray[np.float64], kernel: Kernel) -> _Components:
    gram = kernel(kernel.landmarks)
    variances, axes = linalg.eigh(covariance, gram + _JITTER * gram.diagonal().mean() * np.eye(len(gram)))
    require(covariance.trace() > _NEGLIGIBLE, "All words have the same vector in one of the tables. Give more text.")
    kept = variances > _NEGLIGIBLE * variances[-1]
    total = variances[kept].sum()
    return _Components(axes[:, kept] / total**0.5, variances[kept] / total)
