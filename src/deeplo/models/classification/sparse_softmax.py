"""Logistic regression on many sparse rows. SciPy is imported with this module, so import it on use."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

_LARGEST_BATCH = 1024
_FEWEST_BATCHES = 24
FIRST_SQUARES = 0.01  # so that a small first gradient gives a small first step


def fit_by_adagrad(
    features: sparse.csr_array,
    answers: NDArray[np.integer],
    costs: NDArray[np.float32],
    strength: float,
    epochs: int,
    rng: np.random.Generator,
    after_epoch: Callable[[int], None],
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return W [features, classes] and b that roughly minimise -Σ cost_y log p(y | x) + strength · ‖W‖² / 2.

    This is AdaGrad (Duchi et al. 2011) with one step size for each row of W, decayed to 0 over the second half of
    training. A batch updates only the rows of its own features, so a feature's penalty is divided among its texts.
    """
    count, width = features.shape
    penalties = (strength / np.maximum(np.bincount(features.indices, minlength=width), 1)).astype(np.float32)
    weights, bias = np.zeros((width, len(costs)), np.float32), np.zeros(len(costs), np.float32)
    squares, bias_squares = np.full(width, FIRST_SQUARES, np.float32), 1.0
    for rows, rate in schedule(count, _LARGEST_BATCH, epochs, rng, after_epoch):
        batch, columns, occurrences = _without_empty_columns(features[rows])
        touched = weights[columns]
        errors = special.softmax(batch @ touched + bias, axis=1)
        errors[np.arange(len(rows)), answers[rows]] -= 1
        errors *= costs[answers[rows], None]

        gradient = batch.T @ errors
        squares[columns] += np.einsum("gk,gk->g", gradient, gradient)
        steps = rate / np.sqrt(squares[columns])
        gradient *= steps[:, None]
        touched -= gradient
        touched /= (1 + steps * penalties[columns] * occurrences)[:, None]
        weights[columns] = touched

        gradient = errors.sum(axis=0)
        bias_squares += float(gradient @ gradient)
        bias -= rate / bias_squares**0.5 * gradient
    return weights, bias


def schedule(
    count: int, largest_batch: int, epochs: int, rng: np.random.Generator, after_epoch: Callable[[int], None]
) -> Iterator[tuple[NDArray[np.intp], float]]:
    """Yield the rows of each batch, and a rate that falls from 1 to 0 over the second half of training."""
    batches = min(count, max(_FEWEST_BATCHES, -(-count // largest_batch)))
    for epoch in range(epochs):
        for number, rows in enumerate(np.array_split(rng.permutation(count), batches)):
            yield rows, min(1.0, 2 * (1 - (epoch + number / batches) / epochs))
        after_epoch(epoch + 1)


def _without_empty_columns(batch: sparse.csr_array) -> tuple[sparse.csr_array, NDArray[np.intp], NDArray[np.float32]]:
    """Drop a batch's empty columns. Return it, the indices of the kept columns, and each one's number of rows."""
    occurrences = np.bincount(batch.indices, minlength=batch.shape[1])
    columns = np.flatnonzero(occurrences)
    renumbered = np.empty(batch.shape[1], np.int32)
    renumbered[columns] = np.arange(len(columns))
    narrow = sparse.csr_array((batch.data, renumbered[batch.indices], batch.indptr), (batch.shape[0], len(columns)))
    return narrow, columns, occurrences[columns].astype(np.float32)
