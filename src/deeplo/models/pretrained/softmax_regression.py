"""Logistic regression on dense and sparse features together, with an offset. scikit-learn's takes no offset."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize, special
from scipy.sparse import csr_array

Array = NDArray[np.float32]

_BIAS_FEATURE = 100.0  # the bias is the weight of this constant, so its penalty is negligible
_MOST_ROWS_TO_REDUCE = 1600
_CURVATURE = 0.01  # a typical p (1 - p) near the solution
_OPTIONS = {"maxiter": 200, "maxcor": 6, "ftol": 1e-5}


class Weights(NamedTuple):
    """logits = D `dense` + S `sparse` + `bias`, with shapes [width, K], [features, K] and [K]."""

    dense: Array
    sparse: Array
    bias: Array

    def logits(self, dense: Array, surface: csr_array) -> Array:
        return dense @ self.dense + surface @ self.sparse + self.bias


class Scaling(NamedTuple):
    """z = (h - mean) / deviation. A deviation for each dimension would amplify the noise in the quiet ones."""

    mean: Array
    deviation: float

    @classmethod
    def of(cls, vectors: Array) -> "Scaling":
        return cls(vectors.mean(axis=0, dtype=np.float64).astype(np.float32), float(vectors.std(axis=0).mean()) or 1.0)

    def apply(self, vectors: Array) -> Array:
        return (vectors - self.mean) / self.deviation

    def absorbed(self, weights: Weights) -> Weights:
        """Return the weights that give on h what these give on z."""
        dense = weights.dense / self.deviation
        return Weights(dense, weights.sparse, weights.bias - self.mean @ dense)


def fit_softmax(dense: Array, surface: csr_array, answers: NDArray[np.intp], offset: Array, penalty: float) -> Weights:
    """Minimise -Σ_i log softmax(x_i W + offset_i)[y_i] + penalty ‖W‖² / 2, where x = [D S] and `offset` is [N, K].

    W lies in the span of the rows. So with few rows and X Xᵀ = U Λ Uᵀ, the same problem is solved on the N features
    U √Λ, and its solution V gives W = Xᵀ U V / √Λ.
    """
    dense = np.hstack([dense, np.full((len(dense), 1), _BIAS_FEATURE, np.float32)])
    if len(dense) > min(_MOST_ROWS_TO_REDUCE, dense.shape[1] + surface.shape[1]):
        weights = _minimise(dense, surface, answers, offset, penalty)
    else:
        wide = dense.astype(np.float64)
        values, vectors = linalg.eigh(wide @ wide.T + (surface @ surface.T).toarray(), driver="evd")
        kept = values > 1e-10 * values[-1]
        roots, vectors = np.sqrt(values[kept]), vectors[:, kept]
        reduced = _minimise((vectors * roots).astype(np.float32), surface[:, :0], answers, offset, penalty)
        by_row = vectors @ (reduced / roots[:, None])
        weights = np.vstack([wide.T @ by_row, surface.T @ by_row]).astype(np.float32)
    width = dense.shape[1] - 1
    return Weights(weights[:width], weights[width + 1 :], weights[width] * np.float32(_BIAS_FEATURE))


def _minimise(dense: Array, surface: csr_array, answers: NDArray[np.intp], offset: Array, penalty: float) -> Array:
    """Run L-BFGS, with each feature's weights scaled by its rough curvature, which saves most of the steps."""
    rows, width = np.arange(len(answers)), dense.shape[1]
    squares = np.concatenate([np.einsum("nd,nd->d", dense, dense), surface.power(2).sum(axis=0)])
    scales = (1 / np.sqrt(_CURVATURE * squares + max(penalty, 1e-6)))[:, None]

    def weights_at(point: NDArray[np.float64]) -> Array:
        return (point.reshape(len(scales), -1) * scales).astype(np.float32)

    def loss_and_gradient(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = weights_at(point)
        logs = special.log_softmax(dense @ weights[:width] + surface @ weights[width:] + offset, axis=1)
        loss = -logs[rows, answers].sum(dtype=np.float64) + penalty / 2 * np.square(weights).sum(dtype=np.float64)
        errors = np.exp(logs.clip(-60))  # smaller numbers would be subnormal, and slow
        errors[rows, answers] -= 1
        gradient = np.vstack([(errors.T @ dense).T, surface.T @ errors]) + penalty * weights
        return float(loss), (gradient * scales).ravel().astype(np.float64)

    start = np.zeros(len(scales) * offset.shape[1])
    return weights_at(optimize.minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=_OPTIONS).x)
