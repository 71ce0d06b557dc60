"""How well two tables in one space agree on words that mean the same."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.floating]
Pairs = NDArray[np.integer]
"""[pairs, 2]: a row of the first table, and its match in the second."""


def rotated_onto(first: Matrix, second: Matrix, pairs: Pairs) -> Matrix:
    """Rotate `second` so that its paired rows are closest in angle to those of `first` (Schönemann 1966)."""
    left, _, right = np.linalg.svd(_unit(second[pairs[:, 1]]).T @ _unit(first[pairs[:, 0]]))
    return second @ left @ right


def twin_measures(first: Matrix, second: Matrix, twins: Pairs, counts: NDArray[np.number]) -> dict[str, float]:
    """The distance is √(Σ_i f_i |r_i - r'_i|²), with f_i the share of `counts` that pair i has (Gouws et al. 2012).

    That distance also shrinks if all words cluster, so the distance between random pairs, drawn by f, is given too. The
    last measure is the share of twins whose match is their nearest neighbour by cosine in all of `second`.
    """
    own, other, shares = first[twins[:, 0]], second[twins[:, 1]], counts / counts.sum()
    squares = shares @ ((own**2).sum(1) + (other**2).sum(1))
    return {
        "twin distance": float(np.sqrt(shares @ ((own - other) ** 2).sum(1))),
        "random distance": float(np.sqrt(max(squares - 2 * (shares @ own) @ (shares @ other), 0))),
        "twin is nearest": float(np.mean(cosines(own, second).argmax(1) == twins[:, 1])),
    }


def cosines(first: Matrix, second: Matrix) -> Matrix:
    return _unit(first) @ _unit(second).T


def _unit(rows: Matrix) -> Matrix:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
