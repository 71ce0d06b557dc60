"""An n-gram model over sequences of any symbols: characters, words or pairs of them."""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from deeplo.core.system.files import read_json, write_json

Symbol = Hashable
"""Any hashable value. A model can be saved only if its symbols are strings, numbers or tuples of those."""

State = tuple[int, ...]
"""The longest end of a history that the model has seen, as symbol numbers."""

END = None
"""The symbol that follows the last one of every sequence."""

_START, _END, _UNKNOWN, _FIRST_SYMBOL = range(4)
_FALLBACK_DISCOUNT = 0.75
_REMEMBERED_STEPS = 500_000


class KneserNey:
    """Interpolated Kneser-Ney smoothing with three discounts for each order (Chen and Goodman 1999).

        p(w | h) = (c(hw) - D(c(hw))) / c(h·) + γ(h) p(w | h without its first symbol)

    c counts occurrences at the highest order and at the start of a sequence, and otherwise the different symbols
    that come before. γ(h) is the share that the discounts D took. The recursion ends in a uniform distribution over
    `symbols`, `END` and one unknown symbol, which stands for all others; over those, probabilities sum to 1.
    """

    def __init__(self, order: int, symbols: Sequence[Symbol], counts: Mapping[State, int]) -> None:
        """`counts` has the n-grams of the highest order, and the shorter ones that start a sequence. See `train`."""
        self.order = order
        self.symbols = tuple(symbols)
        self._counts = counts
        self._numbers = {END: _END} | {symbol: number for number, symbol in enumerate(symbols, _FIRST_SYMBOL)}
        self._shares: dict[State, float] = {}
        self._backoffs: dict[State, float] = {}
        self._steps: dict[tuple[State, Symbol], tuple[float, State]] = {}
        preceded: Counter[State] = Counter()
        for length in range(order, 0, -1):
            level = {ngram: count for ngram, count in counts.items() if len(ngram) == length} | preceded
            self._smooth(level)
            preceded = Counter(ngram[1:] for ngram in level)
        self.start = self._usable((_START,))

    @classmethod
    def train(cls, sequences: Iterable[Iterable[Symbol]], order: int) -> Self:
        if order < 1:
            raise ValueError(f"an n-gram model's order is at least 1, not {order}")
        numbers: dict[Symbol, int] = {}
        counts: Counter[State] = Counter()
        for sequence in sequences:
            coded = (_START, *(numbers.setdefault(symbol, _FIRST_SYMBOL + len(numbers)) for symbol in sequence), _END)
            counts.update(coded[max(end - order, 0) : end] for end in range(2, len(coded) + 1))
        return cls(order, list(numbers), counts)

    def _smooth(self, level: Mapping[State, int]) -> None:
        discounts = _discounts(Counter(level.values()))
        totals: defaultdict[State, float] = defaultdict(float)
        taken: defaultdict[State, float] = defaultdict(float)
        for ngram, count in level.items():
            totals[ngram[:-1]] += count
            taken[ngram[:-1]] += discounts[min(count, 3)]
        self._shares |= {ngram: (n - discounts[min(n, 3)]) / totals[ngram[:-1]] for ngram, n in level.items()}
        self._backoffs |= {history: taken[history] / total for history, total in totals.items()}

    def _usable(self, history: State) -> State:
        while history and history not in self._backoffs:
            history = history[1:]
        return history

    def _probability(self, state: State, number: int) -> float:
        probability = 1 / (len(self.symbols) + 2)
        for first in range(len(state), -1, -1):
            history = state[first:]
            probability = self._shares.get((*history, number), 0.0) + self._backoffs.get(history, 1.0) * probability
        return probability

    def step(self, state: State, symbol: Symbol) -> tuple[float, State]:
        """Return the symbol's log-probability and the state after it. A sequence begins in the state `start`."""
        if (known := self._steps.get((state, symbol))) is None:
            if len(self._steps) >= _REMEMBERED_STEPS:
                self._steps.clear()
            number = self._numbers.get(symbol, _UNKNOWN)
            known = math.log(self._probability(state, number)), self._usable((*state, number))
            self._steps[state, symbol] = known
        return known

    def following(self, state: State) -> NDArray[np.float64]:
        """Return the probabilities that `END`, the unknown symbol and each of `symbols` follow this state."""
        probabilities = np.full(len(self.symbols) + 2, 1 / (len(self.symbols) + 2))
        for first in range(len(state), -1, -1):
            if (history := state[first:]) in self._backoffs:
                positions, shares = self._successors[history]
                probabilities *= self._backoffs[history]
                probabilities[positions] += shares
        return probabilities

    @functools.cached_property
    def _successors(self) -> dict[State, tuple[NDArray[np.intp], NDArray[np.float64]]]:
        seen: defaultdict[State, dict[int, float]] = defaultdict(dict)
        for ngram, share in self._shares.items():
            seen[ngram[:-1]][ngram[-1] - _END] = share
        return {history: (np.array([*each]), np.array([*each.values()])) for history, each in seen.items()}

    def log_probability(self, sequence: Iterable[Symbol]) -> float:
        """Return the log-probability of a whole sequence, including its end."""
        total, state = 0.0, self.start
        for symbol in (*sequence, END):
            score, state = self.step(state, symbol)
            total += score
        return total

    def tables(self) -> list[dict[tuple[Symbol, ...], float]]:
        """Return two tables: the first term of p(w | h) by n-gram, and γ by history. `END` also marks the start."""
        symbols = {number: symbol for symbol, number in self._numbers.items()} | {_START: END}
        both = self._shares, self._backoffs
        return [{tuple(map(symbols.get, key)): value for key, value in each.items()} for each in both]

    def save(self, path: Path) -> None:
        counts = [[*ngram, count] for ngram, count in self._counts.items()]
        write_json(path, {"order": self.order, "symbols": self.symbols, "counts": counts})

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = read_json(path)
        counts = {tuple(row[:-1]): row[-1] for row in stored["counts"]}
        return cls(stored["order"], [_hashable(symbol) for symbol in stored["symbols"]], counts)


def _discounts(how_many: Counter[int]) -> dict[int, float]:
    """D(k) = k - (k + 1) Y n(k + 1) / n(k), with Y = n(1) / (n(1) + 2 n(2)), where n(k) n-grams have count k."""
    if all(how_many[count] for count in (1, 2, 3, 4)):
        y = how_many[1] / (how_many[1] + 2 * how_many[2])
        estimates = {k: k - (k + 1) * y * how_many[k + 1] / how_many[k] for k in (1, 2, 3)}
        if min(estimates.values()) > 0:
            return estimates
    return dict.fromkeys((1, 2, 3), _FALLBACK_DISCOUNT)


def _hashable(stored: Any) -> Symbol:
    return tuple(map(_hashable, stored)) if isinstance(stored, list) else stored
