"""The share of a corpus that has a label, from a random sample of labels and a prediction for every row.

This is prediction-powered inference with power tuning (Angelopoulos et al. 2023) for a finite corpus. With the
labels y and predictions f of a random sample of n among N rows,

    share = mean(y - λ f over the sample) + λ mean(f over all rows)
    variance = (1 - n / N) var(y - λ f) / n

where λ = cov(y, f) / var(f) minimises the variance. A useless model gets λ = 0, which leaves the labels alone.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from deeplo.core.labels.scaling import Array

_Z = 1.959964  # the normal quantile of a 95% interval
_UNSEEN_ERROR = 1.0  # added to both sums of squares, since a small sample may hold none of the model's mistakes
_FEW = 3  # up to this count, Wilson's bound is too close

Mask = NDArray[np.bool_]


class Bounds(NamedTuple):
    """An estimate with its 95% interval."""

    value: float
    low: float
    high: float

    def minus(self, other: "Bounds") -> "Bounds":
        """Return the difference of two independent shares (Newcombe 1998, method 10)."""
        value = self.value - other.value
        below = math.hypot(self.value - self.low, other.high - other.value)
        return Bounds(value, value - below, value + math.hypot(self.high - self.value, other.value - other.low))


@dataclass(frozen=True)
class Evidence:
    """What is known about each row. `labels` (0 or 1) and `predictions` are [rows, labels].

    The rows that are `sampled` were labelled at random, and their predictions come from models that did not see them.
    The rows that are `known` were labelled for another reason, and say nothing about the rest. `times` orders both
    kinds by when they left the pool. Without it, the known rows came first.
    """

    labels: Array
    predictions: Array
    sampled: Mask
    known: Mask
    times: Array | None = None

    def of_rows(self, rows: NDArray[np.intp]) -> Self:
        times = None if self.times is None else self.times[rows]
        return type(self)(self.labels[rows], self.predictions[rows], self.sampled[rows], self.known[rows], times)

    def weights(self, is_shared: bool) -> Array:
        """Return λ for each label. Classes that exclude each other share one, so that their shares add up to 1."""
        labels, predictions = self.labels[self.sampled], self.predictions[self.sampled]
        if len(labels) < 2:
            return np.zeros(self.labels.shape[1])
        covariance = ((labels - labels.mean(0)) * (predictions - predictions.mean(0))).mean(0)
        variance = self.predictions[~self.known].var(0, ddof=1)
        if is_shared:
            covariance, variance = np.full_like(covariance, covariance.sum()), np.full_like(variance, variance.sum())
        return np.divide(covariance, variance, out=np.zeros(len(variance)), where=variance > 1e-12).clip(0)

    def shares(self, weights: Array) -> list[Bounds]:
        """Return each label's share of these rows.

        The interval is Wilson's, for the number of plain labels that would give the same variance. Unlike
        value ± 1.96 errors, that keeps its coverage for rare labels and small groups.
        """
        labels, predictions = self.labels[self.sampled], self.predictions[self.sampled]
        size, blank = len(labels), int((~self.known & ~self.sampled).sum())
        seen = self.labels[self.known | self.sampled].sum(0)
        if blank == 0:
            return [Bounds(value, value, value) for value in (seen / len(self.labels)).tolist()]
        in_pool, pools = self._pools()
        rest = in_pool.sum()
        mean_prediction = in_pool @ self.predictions / rest
        if size == 0:
            found = [Bounds(value, 0.0, 1.0) for value in mean_prediction]
        else:
            residuals = labels - weights * predictions
            values = pools @ residuals / pools.sum() + weights * mean_prediction
            ratios = (size * residuals.var(0) + _UNSEEN_ERROR) / (size * labels.var(0) + _UNSEEN_ERROR)
            sizes = pools.sum() ** 2 / (pools @ pools) / ratios / ((rest - size) / (rest - 1))
            found = [wilson(value, worth) for value, worth in zip(values.clip(0, 1), sizes, strict=True)]
        counts = np.clip(np.array(found).T * rest + (1 - in_pool) @ self.labels, seen, seen + blank)
        return [Bounds(*column) for column in (counts.T / len(self.labels)).tolist()]

    def _pools(self) -> tuple[Array, Array]:
        """Return the share of the draws whose pool held each row, and the size of each draw's pool.

        A draw stands for every row that it could have hit, and so also for those that were picked later. Counting
        these as known as well would count their kind twice. So each draw estimates the total of its own pool, the rows
        picked before it are added, and the estimates are averaged, as in Des Raj's (1956) estimator.
        """
        times = self.sampled * 1.0 if self.times is None else self.times
        draws, picks = times[self.sampled], times[self.known]
        in_pool = np.ones(len(times))
        in_pool[self.known] = np.searchsorted(np.sort(draws), picks, side="right") / max(len(draws), 1)
        return in_pool, (len(times) - np.searchsorted(np.sort(picks), draws)).astype(np.float64)

    def labels_to_halve(self) -> int:
        """Return how many more random labels would halve the intervals, if the model got no better from them."""
        size, rest = int(self.sampled.sum()), int((~self.known).sum())
        return math.ceil(3 * size * (rest - size) / (rest + 3 * size)) if size else 0


def wilson(value: float, size: float) -> Bounds:
    """Wilson's interval. Near 0 and 1 it takes the Poisson bound, as Brown, Cai and DasGupta (2001) advise."""
    from scipy.special import gammaincinv

    def low(share: float) -> float:
        spread = _Z * math.sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2))
        bound = (share + _Z**2 / (2 * size) - spread) / (1 + _Z**2 / size)
        count = share * size
        return max(min(bound, float(gammaincinv(count, 0.05)) / size) if 0 < count <= _FEW else bound, 0.0)

    return Bounds(value, min(low(value), value), max(1 - low(1 - value), value))
