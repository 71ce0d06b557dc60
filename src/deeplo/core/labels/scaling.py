"""Temperature scaling (Guo et al. 2017) and Platt scaling (Platt 1999), both fitted by minimising the log loss."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

_TINY = 1e-12
_MOST_CELLS = 5_000_000  # beyond this, evenly spaced rows are enough for one parameter
_LIMIT = 4.0  # of each fitted parameter


def tempered(probabilities: Array, temperature: float) -> Array:
    """p′(k) ∝ p(k)^(1 / temperature), along the last axis."""
    powers = (probabilities / probabilities.max(-1, keepdims=True)) ** (1 / temperature)
    return powers / powers.sum(-1, keepdims=True)


def platt_scaled(confidence: ArrayLike, slope: float, bias: float) -> Array:
    """σ(slope · logit confidence + bias)"""
    kept = np.minimum(np.maximum(confidence, _TINY), 1 - _TINY)
    return np.exp(-np.logaddexp(0, -slope * np.log(kept / (1 - kept)) - bias))


def fit_temperature(tables: Sequence[tuple[Array, Sequence[int]]], is_right: Sequence[bool]) -> float:
    """Each table is [parts, classes], with each part's predicted column. `is_right` runs over all parts."""
    width = max(table.shape[1] for table, _ in tables)  # a fold may lack a rare class
    step = len(is_right) * width // _MOST_CELLS + 1
    parts = [(row, column) for table, chosen in tables for row, column in zip(table, chosen, strict=True)][::step]
    rows = np.zeros((len(parts), width))
    for padded, (row, _) in zip(rows, parts, strict=True):
        padded[: len(row)] = row
    cells = np.arange(len(rows)), np.array([column for _, column in parts])
    return float(np.exp(_minimum(lambda x: tempered(rows, np.exp(x[0]))[cells], is_right[::step], 1)[0]))


def fit_platt(confidences: ArrayLike, is_right: Sequence[bool]) -> dict[str, float]:
    stated = np.asarray(confidences)
    log_slope, bias = _minimum(lambda x: platt_scaled(stated, np.exp(x[0]), x[1]), is_right, 2)
    return {"slope": float(np.exp(log_slope)), "bias": float(bias)}


def _minimum(confidences: Callable[[Array], Array], is_right: Sequence[bool], parameters: int) -> Array:
    """A standard normal prior keeps a handful of examples from pushing a parameter far from its neutral 0."""
    from scipy.optimize import minimize

    outcomes = np.array(is_right)

    def loss(x: Array) -> float:
        stated = confidences(x)
        return float(x @ x / 2 - np.log(np.where(outcomes, stated, 1 - stated).clip(_TINY)).sum())

    return minimize(
        loss,
        np.zeros(parameters),
        method="Nelder-Mead",
        bounds=[(-_LIMIT, _LIMIT)] * parameters,
        options={"initial_simplex": np.vstack([np.zeros(parameters), np.eye(parameters) / 2]), "xatol": 1e-3},
    ).x
