"""Conditional logit: logistic regression in which each example has its own set of options."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def fit_conditional_logit(
    features: Any,
    sizes: Sequence[int],
    chosen: Sequence[int],
    prior: Array,
    l2: float,
    iterations: int = 200,
    parts: Any = None,
) -> Array:
    """The weights w that minimise -Σ log softmax(features · w)[chosen] + l2 ‖w - prior‖² / 2 (McFadden 1974).

    `features`, dense or sparse, has a row for each option: choice i has the next `sizes[i]` rows, of which the one
    at `chosen[i]` is right. With a matrix `parts`, the options' rows are `parts @ features`, which is never formed.
    """
    from scipy.optimize import minimize

    if not len(sizes):
        return prior
    starts = np.cumsum(sizes) - sizes
    right = starts + chosen
    choice_of = np.repeat(np.arange(len(sizes)), sizes)
    # L-BFGS needs far fewer steps when frequent or large features are scaled to the size of the others.
    scale = 1 / np.sqrt(l2 + 0.1 * np.asarray((features * features).sum(0)))

    def loss_and_gradient(scaled: Array) -> tuple[float, Array]:
        change = scaled * scale
        scores = features @ (prior + change)
        scores = scores if parts is None else parts @ scores
        scores -= np.maximum.reduceat(scores, starts)[choice_of]
        shares = np.exp(scores)
        totals = np.add.reduceat(shares, starts)
        shares /= totals[choice_of]
        shares[right] -= 1
        loss = np.log(totals).sum() - scores[right].sum() + l2 * change @ change / 2
        shares = shares if parts is None else parts.T @ shares
        return loss, (features.T @ shares + l2 * change) * scale

    options = {"maxiter": iterations, "maxcor": 6}
    return prior + scale * minimize(loss_and_gradient, 0 * prior, jac=True, method="L-BFGS-B", options=options).x
