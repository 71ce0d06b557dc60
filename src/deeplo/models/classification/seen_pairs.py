"""Logistic regression for very many classes. SciPy is imported with this module, so import it on use."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from deeplo.models.classification.sparse_softmax import FIRST_SQUARES, schedule

CLASSES_OF_A_FEATURE = 64
_LARGEST_BATCH = 256


def fit_on_seen_pairs(
    features: sparse.csr_array,
    answers: NDArray[np.integer],
    costs: NDArray[np.float32],
    strength: float,
    epochs: int,
    rng: np.random.Generator,
    after_epoch: Callable[[int], None],
) -> tuple[sparse.csr_array, NDArray[np.float32]]:
    """Do as `fit_by_adagrad` does, but with a sparse W [features, classes].

    A feature has weights only for classes that it occurs with, as in CRFsuite (Okazaki 2007), and for at most
    `CLASSES_OF_A_FEATURE` of them. So W has no more values than the features themselves.
    """
    count, classes = len(answers), len(costs)
    weights, bias = seen_pairs(features, answers, classes), np.zeros(classes, np.float32)
    penalties = (strength / np.maximum(np.bincount(features.indices, minlength=features.shape[1]), 1)).astype(
        np.float32
    )
    squares, bias_squares = np.full(weights.nnz, FIRST_SQUARES, np.float32), 1.0
    for rows, rate in schedule(count, _LARGEST_BATCH, epochs, rng, after_epoch):
        batch = features[rows]
        columns, renumbered, occurrences = np.unique(batch.indices, return_inverse=True, return_counts=True)
        cells, sizes = _cells_of(weights.indptr, columns)
        # Row (text, class) of this matrix has the text's value for each touched weight of that class.
        touched, repeats = _cells_of(np.r_[0, sizes.cumsum()], renumbered)
        texts = np.repeat(np.arange(len(rows)), np.diff(batch.indptr))
        scored = np.repeat(texts * classes, repeats) + weights.indices[cells][touched]
        design = sparse.coo_array(
            (np.repeat(batch.data, repeats), (scored, touched)), (len(rows) * classes, len(cells))
        )

        errors = special.softmax((design @ weights.data[cells]).reshape(len(rows), classes) + bias, axis=1)
        errors[np.arange(len(rows)), answers[rows]] -= 1
        errors *= costs[answers[rows], None]

        gradient = design.T @ errors.ravel()
        squares[cells] += gradient**2
        steps = rate / np.sqrt(squares[cells])
        shrinkage = 1 + steps * np.repeat(penalties[columns] * occurrences, sizes)
        weights.data[cells] = (weights.data[cells] - steps * gradient) / shrinkage

        gradient = errors.sum(axis=0)
        bias_squares += float(gradient @ gradient)
        bias -= rate / bias_squares**0.5 * gradient
    return weights, bias


def seen_pairs(features: sparse.csr_array, answers: NDArray[np.integer], classes: int) -> sparse.csr_array:
    """Return [features, classes], with a stored 0 for the classes in whose texts each feature has the largest sum."""
    labels = sparse.csr_array((np.ones(len(answers)), (np.arange(len(answers)), answers)), (len(answers), classes))
    sums = sparse.csr_array(abs(features).T @ labels)
    sizes = np.diff(sums.indptr)
    largest_first = np.lexsort((-sums.data, np.repeat(np.arange(len(sizes)), sizes)))
    ranks = np.arange(sums.nnz) - np.repeat(sums.indptr[:-1], sizes)
    kept = sums.indices[largest_first[ranks < CLASSES_OF_A_FEATURE]]
    ends = np.r_[0, sizes.clip(max=CLASSES_OF_A_FEATURE).cumsum()]
    return sparse.csr_array((np.zeros(len(kept), np.float32), kept, ends), sums.shape)


def _cells_of(ends: NDArray[np.integer], rows: NDArray[np.integer]) -> tuple[NDArray[np.int32], NDArray[np.integer]]:
    """Given a CSR matrix's `indptr`, list the positions of these rows' values, and how many each row has."""
    sizes = ends[rows + 1] - ends[rows]
    shifts = (ends[rows] - sizes.cumsum() + sizes).astype(np.int32)
    return np.repeat(shifts, sizes) + np.arange(sizes.sum(), dtype=np.int32), sizes
