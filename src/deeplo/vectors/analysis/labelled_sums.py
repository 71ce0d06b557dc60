"""Judging a table of word vectors by how well the summed vectors of labelled texts predict their classes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from deeplo.core.learner import Target
from deeplo.vectors.corpus import tokens_of

PENALTIES = (0.3, 1, 3, 10, 30)
"""The ridge penalties to try, for sums scaled to a mean squared length of 1."""
_MOST_ITEMS_PROBED = 5000


class LabelledSums:
    """Holds the labelled items: texts, or in tagging tokens. Methods take a table's rows, [words, dimension]."""

    def __init__(self, target: Target, words: tuple[str, ...]) -> None:
        if target.task.kind == "tagging":
            items = [([word], tag) for each in target.train for word, tag in zip(each.input, each.label, strict=True)]
        else:
            items = [(list(tokens_of(each.input)), str(each.label)) for each in target.train]
        columns = {word: column for column, word in enumerate(words)}
        cells = [(row, columns[word]) for row, (tokens, _) in enumerate(items) for word in tokens]
        places = tuple(np.array(cells, np.int64).reshape(-1, 2).T)
        self._counts = sparse.csr_array((np.ones(len(cells)), places), shape=(len(items), len(words)))
        self._classes = np.unique([label for _, label in items], return_inverse=True)[1]

    def tightest_share(self, domain: NDArray[np.floating], generic: NDArray[np.floating]) -> float:
        """The α in [0, 1] for which α domain + (1 - α) generic has the least sum of the classes' variances.

        With an item's sum g + α d, that is -Σ_k cov_k(g, d) / Σ_k var_k(d): Theorem 1 of Sarma et al. 2018, whose two
        terms become one for each class k.
        """
        covariance = variance = 0.0
        for label in np.unique(self._classes):
            counts = self._counts[self._classes == label]
            g, d = (sums - sums.mean(axis=0) for sums in (counts @ generic, counts @ (domain - generic)))
            covariance += np.vdot(g, d) / len(g)
            variance += np.vdot(d, d) / len(d)
        return float(np.clip(-covariance / variance, 0, 1)) if variance else 0.5

    def held_out_errors(self, rows: NDArray[np.floating], dimensions: Sequence[int]) -> list[float]:
        """Return the leave-one-out squared error of ridge regression from the sums to the classes.

        There is one error for each of the increasing `dimensions`, from that many leading columns at the best penalty.

        With L Lᵀ = XᵀX + λI and Q = X L⁻ᵀ, the fit is Q Qᵀ Y, and leaving item i out divides its residual by
        1 - ‖Q_i‖² - 1/n. L is triangular, so the leading columns of Q serve every dimension.
        """
        probed = slice(None, None, -(-len(self._classes) // _MOST_ITEMS_PROBED))
        x, y = self._counts[probed] @ rows, self._classes[probed, None] == np.unique(self._classes)
        x, y = x - x.mean(axis=0), y - y.mean(axis=0)
        gram, least = x.T @ x, np.full(len(dimensions), np.inf)
        if not (spread := gram.trace() / len(x)):
            return least.tolist()
        for penalty in PENALTIES:
            lower = linalg.cholesky(gram + penalty * spread * np.eye(len(gram)), lower=True)
            q = linalg.solve_triangular(lower, x.T, lower=True).T
            residuals, kept = y, np.full(len(x), 1 - 1 / len(x))
            for number, block in enumerate(np.split(q, dimensions, axis=1)[:-1]):
                residuals, kept = residuals - block @ (block.T @ y), kept - np.square(block).sum(axis=1)
                least[number] = min(least[number], np.square(residuals / kept[:, None]).sum() / len(x))
        return least.tolist()
