"""The n-gram language model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from deeplo.core.errors import require_at_least
from deeplo.core.events import Measure
from deeplo.core.examples import MAIN, Example
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.core.system.files import read_json, write_json
from deeplo.core.task import Task
from deeplo.models.language.kneser_ney import KneserNey
from deeplo.models.vocabulary import Vocabulary
from deeplo.tasks.language_modelling.forecast import END, UNKNOWN_ITEM, Forecast, Forecaster
from deeplo.tasks.language_modelling.task import vocabulary_of

_USUAL_ORDER = 3
_HIGHEST_ORDER = 10
_WORTHWHILE_GAIN = 0.001  # of the log likelihood


@dataclass(frozen=True, kw_only=True)
class Ngram:
    """A Kneser-Ney model. Without an `order`, the order is raised until held-out likelihood stops improving."""

    order: int | None = None

    def __post_init__(self) -> None:
        require_at_least(1, order=self.order)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        """Hold examples out even when `order` is given, so that the vocabulary matches the neural models'."""
        return wrong_kind(task, "language_modelling") or Offers(stops_early=True)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        items = vocabulary_of(data.main.task, data.main.train)
        numbers = Vocabulary(items)
        train, stop = ([numbers.encode(each.input) for each in part] for part in (data.main.train, data.main.stop))
        if self.order is None and stop:
            smoothed = _of_best_order(train, stop)
        else:
            smoothed = KneserNey.train(train, self.order or _USUAL_ORDER)
        context.emit(Measure("order", smoothed.order))
        return Fit(NgramModel(items, smoothed))


def _of_best_order(train: Sequence[list[int]], stop: Sequence[list[int]]) -> KneserNey:
    best = KneserNey.train(train, 1)
    least_loss = -sum(map(best.log_probability, stop))
    for order in range(2, _HIGHEST_ORDER + 1):
        higher = KneserNey.train(train, order)
        if (loss := -sum(map(higher.log_probability, stop))) > (1 - _WORTHWHILE_GAIN) * least_loss:
            break
        best, least_loss = higher, loss
    return best


class NgramModel:
    """Wraps a Kneser-Ney model over the numbers of `items`. The unknown item is counted like any other."""

    kind: ClassVar[str] = "ngram"

    def __init__(self, items: Sequence[str], smoothed: KneserNey) -> None:
        self.items = items
        self.smoothed = smoothed
        self._numbers = Vocabulary(items)
        self._forecast = Forecaster(items)
        self._columns = np.array([*self._numbers.encode([END, UNKNOWN_ITEM]), *smoothed.symbols])

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Forecast]:
        for example in examples:
            following = np.array(self._numbers.encode([*example.input, END]))
            yield self._forecast(following, self.log_probabilities(example.input))

    def log_probabilities(self, items: Sequence[str]) -> np.ndarray:
        """Return the next item's log-probabilities after each prefix of a text, [items + 1, 1 + vocabulary]."""
        model = self.smoothed
        states = accumulate(self._numbers.encode(items), lambda *pair: model.step(*pair)[1], initial=model.start)
        return np.log([np.bincount(self._columns, model.following(state)) for state in states])

    def save(self, folder: Path) -> None:
        write_json(folder / "items.json", self.items)
        self.smoothed.save(folder / "ngrams.json")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(read_json(folder / "items.json"), KneserNey.load(folder / "ngrams.json"))
