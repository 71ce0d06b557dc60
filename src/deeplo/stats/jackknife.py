"""The error of a difference between two systems that were scored on the same examples."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from deeplo.core.records import Records
from deeplo.core.task import Task
from deeplo.stats.intervals import Estimate

_MOST_BLOCKS = 150


def scores_without_each(task: Task, records: Records, groups: Sequence[int]) -> NDArray[np.float64]:
    """Return the primary metric with each group left out in turn, or NaN where it is undefined. Shape [groups].

    `groups` has a number for each record. If there are many groups, several are left out at a time.
    """
    blocks = np.unique(groups, return_inverse=True)[1] % _MOST_BLOCKS
    scores = [task.primary_score(records, (blocks != block).astype(float)) for block in range(blocks.max() + 1)]
    return np.array(scores, dtype=float)


def jackknife(value: float, without_each: NDArray[np.float64]) -> Estimate:
    """Estimate the error of `value` from its G values with one group left out: s² = (G − 1) / G · Σ (v_g − v̄)².

    For a mean over equal groups, this is the variance of the t-test.
    """
    values = without_each[np.isfinite(without_each)]
    if len(values) < 2:
        return Estimate(value, math.inf, 1.0)
    variance = (len(values) - 1) * float(values.var())
    return Estimate(value, math.sqrt(variance) if variance > 1e-20 else 0.0, len(values) - 1)
