"""A tagger that reads another's output (Wolpert 1992)."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee, zip_longest
from pathlib import Path
from typing import ClassVar, Self

from deeplo.data.examples import CUES, MAIN, Example, Prediction
from deeplo.data.learner import Model
from deeplo.models.saving import load_model, save_model

_STRENGTH = 3.0
_LEAST_PROBABILITY = 0.01


def with_cues(model: Model, examples: Iterable[Example]) -> Iterator[Example]:
    """Each token gets the model's tag for it, and the probability of each likely tag, as cues."""
    kept, asked = tee(examples)
    for example, prediction in zip(kept, model.predict(each.unlabelled() for each in asked), strict=True):
        cues = [{f"tag={tag}": _STRENGTH} for tag in prediction.label]
        for own, row in zip(cues, () if prediction.probabilities is None else prediction.probabilities, strict=False):
            likely = zip(prediction.classes, row.tolist(), strict=True)
            own.update((f"p({tag})", _STRENGTH * p) for tag, p in likely if p >= _LEAST_PROBABILITY)
        merged = tuple({**old, **new} for old, new in zip_longest(example.features.get(CUES, ()), cues, fillvalue={}))
        yield replace(example, features={**example.features, CUES: merged})


class Stacked:
    kind: ClassVar[str] = "stacked"

    def __init__(self, first: Model, second: Model) -> None:
        self.first, self.second = first, second

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        return self.second.predict(with_cues(self.first, examples), target)

    def save(self, folder: Path) -> None:
        save_model(self.first, folder / "first")
        save_model(self.second, folder / "second")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_model(folder / "first"), load_model(folder / "second"))
