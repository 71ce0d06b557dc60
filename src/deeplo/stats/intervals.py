"""Intervals and tests for paired differences."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, variance

import numpy as np
from numpy.typing import NDArray

from deeplo.core.records import Records
from deeplo.core.task import Task

LEVEL = 0.05
POWER = 0.8
_MOST_SEEDS = 10**9


@dataclass(frozen=True)
class Sample:
    """A score, or a difference of scores, on one dataset.

    `values` has a number for each seed or, when cross-validating in `folds` folds, for each fold of each seed.
    `replicates` has the mean over seeds in each bootstrap sample of the scored `groups`, or NaN if it is undefined.
    """

    values: Sequence[float]
    replicates: NDArray[np.float64]
    groups: int
    folds: int | None = None
    pooled: float | None = None  # with folds, the value from all their predictions together, which tables show


@dataclass(frozen=True)
class Estimate:
    """A value with its standard error, which is infinite if there are too few values to estimate it.

    With one seed the error covers the test set alone, and not the draw. `seed_variance` is the part of the squared
    error that shrinks as seeds are added. The interval misses the true value with chance `level`.
    """

    value: float
    error: float
    degrees_of_freedom: float
    covers_draw: bool = True
    seed_variance: float = 0.0
    level: float = LEVEL

    def interval(self) -> tuple[float, float]:
        from scipy.special import stdtrit

        half = self.error * float(stdtrit(self.degrees_of_freedom, 1 - self.level / 2)) if self.error else 0.0
        return self.value - half, self.value + half

    def p_value(self, bound: float = 0.0) -> float:
        """Return the two-sided p-value for the hypothesis that the true value is `bound`."""
        from scipy.special import stdtr

        if not self.error:
            return float(self.value == bound)
        return 2 * float(stdtr(self.degrees_of_freedom, -abs(self.value - bound) / self.error))


def estimate(samples: Sequence[Sample], covers_test_set: bool = True) -> Estimate:
    """Estimate the mean over datasets, which are treated as fixed rather than as a random sample.

    Its variance is that over seeds divided by their number, plus the bootstrap variance over test groups, with
    Satterthwaite's degrees of freedom. Over J overlapping folds of a k-fold split it is (1/J + 1/(k - 1)) s²
    instead (Nadeau and Bengio 2003). Without `covers_test_set` this is the plain paired t-test.
    """
    parts: list[tuple[float, float]] = []  # a variance of the sum over datasets, and its degrees of freedom
    for sample in samples:
        if (count := len(sample.values)) > 1:
            overlap = 1 / (sample.folds - 1) if sample.folds and covers_test_set else 0
            parts.append((variance(sample.values) * (1 / count + overlap), count - 1))
        elif sample.folds or not covers_test_set:
            parts.append((math.inf, 1))
    if covers_test_set and (fixed := [sample for sample in samples if not sample.folds]):
        sums = np.sum([sample.replicates for sample in fixed], axis=0)
        sums = sums[~np.isnan(sums)]
        groups = sum(sample.groups for sample in fixed)
        if groups <= len(fixed) or len(sums) < 2:
            parts.append((math.inf, 1))
        else:  # Bessel's correction, since a bootstrap of few groups understates the variance
            parts.append(
                (float(sums.var(ddof=1)) * groups / (groups - len(fixed)), min(groups - len(fixed), len(sums) - 1))
            )
    total = sum(part for part, _ in parts)
    degrees_of_freedom = _satterthwaite(parts) if 1e-20 < total < math.inf else 1.0
    value = fmean(fmean(sample.values) if sample.pooled is None else sample.pooled for sample in samples)
    error = math.sqrt(total) / len(samples) if total > 1e-20 else 0.0
    repeated = [sample.values for sample in samples if len(sample.values) > 1]
    seed_variance = sum(variance(values) / len(values) for values in repeated) / len(samples) ** 2
    return Estimate(value, error, degrees_of_freedom, len(repeated) == len(samples), seed_variance)


def _satterthwaite(parts: Sequence[tuple[float, float]]) -> float:
    """Return Satterthwaite's degrees of freedom, with each variance at its 75% upper confidence limit.

    Three seeds often agree by chance. Taken at face value, their variance then seems negligible, its two degrees of
    freedom are forgotten, and false alarms reach 8%.
    """
    if len(parts) == 1:
        return parts[0][1]
    from scipy.special import chdtri

    limits = [(part * df / float(chdtri(df, 0.75)), df) for part, df in parts]
    return sum(part for part, _ in limits) ** 2 / sum(part**2 / df for part, df in limits)


def size_to_settle(found: Estimate, gap: float, seeds: int, level: float) -> tuple[int, int]:
    """Return the seeds, and the multiple of the test data, at which a true `gap` is significant with chance `POWER`.

    That takes an error below gap / (t_level + z_power). If the test data alone leaves more than that, it and the seeds
    are each given half of the variance that is allowed.
    """
    from scipy.special import ndtri, stdtrit

    def allowed(count: int) -> float:
        df = found.degrees_of_freedom * count / seeds
        return float(gap / (stdtrit(df, 1 - level / 2) + ndtri(POWER))) ** 2

    fixed = max(found.error**2 - found.seed_variance, 0)
    multiple = 1 if fixed < allowed(_MOST_SEEDS) else math.ceil(2 * fixed / allowed(_MOST_SEEDS))
    counts = range(seeds + 1, _MOST_SEEDS)
    enough = bisect_left(counts, True, key=lambda n: found.seed_variance * seeds / n + fixed / multiple <= allowed(n))
    return counts.start + enough, multiple


def data_to_settle(found: Estimate) -> float:
    """Return the multiple of the scored data at which a true difference of this size is found with chance `POWER`."""
    from scipy.special import ndtri

    needed = found.error * float(ndtri(1 - found.level / 2) + ndtri(POWER))
    return (needed / found.value) ** 2 if found.value else math.inf


def holm(p_values: Sequence[float], weights: Sequence[float] | None = None) -> list[float]:
    """Return p-values adjusted so that the chance of any false alarm is at most the level (Holm 1979).

    The tests share the level in proportion to their `weights`. One that is decided passes its share on to the rest.
    """
    weights = weights or [1.0] * len(p_values)
    order = sorted(range(len(p_values)), key=lambda index: p_values[index] / weights[index])
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(order):
        share = weights[index] / sum(weights[later] for later in order[rank:])
        adjusted[index] = highest = max(highest, min(1.0, p_values[index] / share))
    return adjusted


def holm_levels(adjusted: Sequence[float], weights: Sequence[float]) -> list[float]:
    """Return for each of Holm's tests the level at which its interval excludes zero exactly if it is decided.

    That is its share of the level among itself and the tests that stay undecided.
    """
    undecided = sum(weight for p_value, weight in zip(adjusted, weights, strict=True) if p_value >= LEVEL)
    return [
        LEVEL * weight / (undecided + weight * (p_value < LEVEL))
        for p_value, weight in zip(adjusted, weights, strict=True)
    ]


@dataclass(frozen=True)
class PairedRecords:
    """Two systems' records of n examples, as 2n rows with the first system's on top, and each example's group."""

    task: Task
    records: Records
    groups: Sequence[str]


def randomisation_p_value(pairs: Sequence[PairedRecords], trials: int = 1000) -> float:
    """Approximate randomisation (Noreen 1989): how often swapping the systems by group gives as large a difference.

    The difference is the mean over `pairs`, such as seeds; a group is swapped in all of them or in none.
    """
    numbers = {group: n for n, group in enumerate(dict.fromkeys(group for pair in pairs for group in pair.groups))}
    of_example = [np.array([numbers[group] for group in pair.groups]) for pair in pairs]

    def difference(swapped: NDArray[np.float64]) -> float:
        total = 0.0
        for pair, groups in zip(pairs, of_example, strict=True):
            first = np.concatenate([1 - swapped[groups], swapped[groups]])
            scores = [pair.task.primary_score(pair.records, weights) or 0.0 for weights in (first, 1 - first)]
            total += scores[0] - scores[1]
        return abs(total)

    observed, rng = difference(np.zeros(len(numbers))), np.random.default_rng(0)
    as_large = sum(
        difference(rng.integers(2, size=len(numbers)).astype(float)) >= observed - 1e-12 for _ in range(trials)
    )
    return (as_large + 1) / (trials + 1)
