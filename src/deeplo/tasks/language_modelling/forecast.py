"""What a language model says about a text: how it foresaw each item, and what it expects next."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deeplo.core.examples import Prediction
from deeplo.resources.icons import is_icon

END = "</s>"
"""The item that ends every text. It also stands before the first, as what that is predicted from."""
UNKNOWN_ITEM = "<unk>"
CANDIDATES, MOST_CANDIDATES = 10, 100


class NextItem(NamedTuple):
    item: str
    probability: float


class IconCandidate(NamedTuple):
    id: str
    name: str
    probability: float


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class IconForecast(Prediction):
    """This lists the likeliest next icons. `label` names the first, and `unknown` has the input's other words."""

    candidates: tuple[IconCandidate, ...]
    unknown: tuple[str, ...]


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Forecast(Prediction):
    """`label` is the first of the `likeliest` items to follow the whole input, whose probabilities are `chances`.

    `log_probabilities` [items + 1] has that of each item given those before it, and then that of `END`. `ranks`
    [items] has the place from 1 that each took among the candidates, and is infinite for one that is no candidate.
    """

    likeliest: NDArray[np.object_] = field(repr=False)
    chances: NDArray[np.floating] = field(repr=False)
    log_probabilities: NDArray[np.floating]
    ranks: NDArray[np.floating]

    @property
    def candidates(self) -> tuple[NextItem, ...]:
        return self.top(CANDIDATES)

    def top(self, k: int) -> tuple[NextItem, ...]:
        return tuple(map(NextItem, self.likeliest[:k], self.chances[:k].tolist()))


class Forecaster:
    """Makes forecasts from a model's log probabilities. The candidates are the vocabulary, without the unknown item.

    If the vocabulary has icons, they are the only candidates, and their chances are given that an icon comes next.
    """

    def __init__(self, vocabulary: Sequence[str]) -> None:
        icons = [column for column, item in enumerate(vocabulary, 1) if is_icon(item)]
        self._has_icons = bool(icons)
        self._columns = np.array(icons or range(1, len(vocabulary) + 1))
        self.candidates = np.array(vocabulary, object)[self._columns - 1]
        self._places = np.full(len(vocabulary) + 1, -1)
        self._places[self._columns] = np.arange(len(self._columns))

    def __call__(self, following: NDArray[np.integer], table: NDArray[np.floating]) -> Forecast:
        """Make a forecast from `table` [positions, 1 + vocabulary], whose column 0 is the unknown item's.

        `following` [positions] has the column of each item and then of `END`. Of equals, the earlier ranks first.
        """
        own, rivals = table[np.arange(len(table)), following], table.take(self._columns, axis=1)
        ranks = [
            np.inf if place < 0 else 1 + np.count_nonzero(row[:place] >= level) + np.count_nonzero(row[place:] > level)
            for row, level, place in zip(rivals[:-1], own, self._places[following].tolist(), strict=False)
        ]
        best, chances = _highest(rivals[-1]), np.exp(rivals[-1], dtype=float)
        likeliest, chances = self.candidates[best], chances[best] / (chances.sum() if self._has_icons else 1)
        return Forecast(
            likeliest[0],
            float(chances[0]),
            likeliest=likeliest,
            chances=chances,
            log_probabilities=own,
            ranks=np.array(ranks, float),
        )


def _highest(row: NDArray[np.floating]) -> NDArray[np.intp]:
    """Return the positions of the highest values, as a stable sort would, without sorting the rest."""
    count = min(MOST_CANDIDATES, len(row))
    kept = np.flatnonzero(~(row < np.partition(row, -count)[-count]))
    return kept[np.argsort(-row[kept], kind="stable")[:count]]


def as_forecast(prediction: Prediction) -> Forecast:
    if not isinstance(prediction, Forecast):
        raise TypeError("a language model's prediction must be a Forecast")
    return prediction
