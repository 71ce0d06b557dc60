"""What a language model says about a text: how it foresaw each item, and what it expects next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deeplo.data.examples import Prediction

END = "</s>"
"""The item that ends every text. It also stands before the first, as what that is predicted from."""
UNKNOWN_ITEM = "<unk>"
CANDIDATES = 10


class Candidate(NamedTuple):
    item: str
    probability: float


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Forecast(Prediction):
    """`label` is the first of the `candidates` to follow the whole input. The unknown item is never one of them.

    `log_probabilities` [items + 1] has that of each item given those before it, and then that of `END`. `ranks`
    [items] has the place from 1 that each took among the candidates; an unknown item's is infinite.
    """

    candidates: tuple[Candidate, ...]
    log_probabilities: NDArray[np.floating]
    ranks: NDArray[np.floating]


def forecast(vocabulary: Sequence[str], following: NDArray[np.integer], table: NDArray[np.floating]) -> Forecast:
    """From a model's log probabilities, `table` [positions, 1 + vocabulary], whose column 0 is the unknown item's.

    `following` [positions] has the column of each item and then of `END`. Of equals, the earlier column ranks first.
    """
    own = table[np.arange(len(table)), following]
    known, level, columns = table[:-1, 1:], own[:-1, None], following[:-1]
    is_ahead = (known > level) | ((known == level) & (np.arange(1, table.shape[1]) < columns[:, None]))
    ranks = np.where(columns > 0, 1 + np.count_nonzero(is_ahead, axis=1), np.inf)
    best = np.argsort(-table[-1, 1:], kind="stable")[:CANDIDATES]
    candidates = tuple(Candidate(vocabulary[n], float(np.exp(table[-1, n + 1]))) for n in best)
    return Forecast(*candidates[0], candidates=candidates, log_probabilities=own, ranks=ranks)
