"""Minimum error rate training (Och 2003): the weights under which the best candidates have the highest BLEU.

S is the number of sentences, C the most candidates that one has, and F the number of features.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from deeplo.tasks.translation.scores import SacreMetric

Array = NDArray[np.float64]
NBestEntry = tuple[tuple[float, ...], str]
"""A translation's features, and its text."""

_SIZES = np.geomspace(0.004, 0.5, 12)
_STEPS = np.concatenate([-_SIZES[::-1], [0], _SIZES])
_PASSES = 2


class NBestLists:
    """Each sentence's translations from all rounds so far, with their features and their counts for the metric."""

    def __init__(self, references: Sequence[str], metric: SacreMetric) -> None:
        self._references, self._metric = references, metric
        self._counts: list[dict[str, list[int]]] = [{} for _ in references]
        self._found: list[dict[NBestEntry, None]] = [{} for _ in references]

    def add(self, sentence: int, found: Sequence[NBestEntry]) -> None:
        self._found[sentence] |= dict.fromkeys(found)
        new = [text for text in dict.fromkeys(text for _, text in found) if text not in self._counts[sentence]]
        self._counts[sentence].update(zip(new, self._metric.against(self._references[sentence], new), strict=True))

    def score(self, chosen: Sequence[str]) -> float:
        return self._metric.score(np.sum([own[text] for own, text in zip(self._counts, chosen, strict=True)], 0))

    def best_weights(self, weights: Array, rng: np.random.Generator) -> Array:
        """Search for better weights along each axis and as many random lines. Their absolute values sum to 1.

        Och's method finds every point on a line at which the best translation changes. This scores a grid of steps
        instead, and smooths the scores, since the exact peak is mostly noise.
        """
        most = max(map(len, self._found))
        rows = [[*own, *[next(iter(own))] * (most - len(own))] for own in self._found]
        features = np.array([[each for each, _ in row] for row in rows], np.float32)  # [S, C, F]
        counts = np.array([[own[text] for _, text in row] for own, row in zip(self._counts, rows, strict=True)])
        sentences = np.arange(len(rows))
        for _ in range(_PASSES):
            lines = np.concatenate([np.eye(len(weights)), rng.normal(size=(len(weights),) * 2) * np.abs(weights)])
            for line in rng.permutation(lines / np.abs(lines).sum(1, keepdims=True)):
                start, slope = (features @ each.astype(np.float32) for each in (weights, line))
                chosen = ((start + step * slope).argmax(1) for step in _STEPS.tolist())
                scores = [self._metric.score(counts[sentences, each].sum(0)) for each in chosen]
                smooth = np.convolve(np.pad(scores, 1, "edge"), [0.25, 0.5, 0.25], "valid")
                best = _STEPS[smooth >= smooth.max() - 1e-9]
                weights = weights + best[np.abs(best).argmin()] * line
                weights /= np.abs(weights).sum()
        return weights
