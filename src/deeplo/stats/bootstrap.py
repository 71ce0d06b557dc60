"""A run's score on resampled test sets.

Each group gets a Poisson(1) weight that depends on its name alone (Hanley and MacGibbon 2006). Any two runs that are
scored on the same groups thus have paired replicates, though each computes its own, once.
"""

import hashlib
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deeplo.core.records import Records
from deeplo.core.task import Task

REPLICATES = 200
_POISSON_CDF = np.cumsum([math.exp(-1) / math.factorial(count) for count in range(12)])
_POISSON_QUANTILES = np.searchsorted(_POISSON_CDF, (np.arange(1 << 16) + 0.5) / (1 << 16)).astype(np.uint8)


def group_weights(groups: Sequence[str]) -> NDArray[np.uint8]:
    """Return weights of shape [replicates, groups]. Each comes from two bytes of the hash of the group's name."""
    noise = b"".join(hashlib.shake_128(group.encode()).digest(2 * REPLICATES) for group in groups)
    return _POISSON_QUANTILES[np.frombuffer(noise, "<u2").reshape(len(groups), REPLICATES).T]


def resample(task: Task, records: Records, groups: Sequence[str]) -> dict[str, Any]:
    """Return the number of groups, and the primary metric in each bootstrap replicate."""
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    of_example = np.array([numbers[group] for group in groups])
    scores = (
        task.primary_score(records, weights[of_example].astype(float)) for weights in group_weights(list(numbers))
    )
    return {"groups": len(numbers), "scores": [None if score is None else round(score, 7) for score in scores]}
