"""Several models, with an equal say each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import tee
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from deeplo.core.examples import MAIN, Example, Prediction, Text
from deeplo.core.model import Model
from deeplo.models.saving import load_model, save_model


def combined(predictions: Sequence[Prediction]) -> Prediction:
    """p(k) = mean_m p_m(k), token by token in tagging. Without probabilities, each votes with its confidence."""
    tables = [each.probabilities for each in predictions if each.probabilities is not None]
    if len(tables) < len(predictions):
        votes: defaultdict[Text, float] = defaultdict(float)
        for each in predictions:
            votes[each.label] += each.confidence / len(predictions)
        return Prediction(*max(votes.items(), key=lambda vote: vote[1]))
    classes = tuple(sorted({name for each in predictions for name in each.classes}))
    columns = {name: column for column, name in enumerate(classes)}
    mean = np.zeros((*tables[0].shape[:-1], len(classes)))
    for each, table in zip(predictions, tables, strict=True):
        mean[..., [columns[name] for name in each.classes]] += table / len(tables)
    best = mean.argmax(-1)
    label = classes[best] if mean.ndim == 1 else tuple(classes[column] for column in best)
    return Prediction(label, min(float(np.prod(mean.max(-1))), 1.0), classes, mean)


@dataclass(frozen=True)
class Ensemble:
    kind: ClassVar[str] = "ensemble"

    members: Sequence[Model]

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        count = len(self.members)
        copies = [examples] * count if isinstance(examples, Sequence) else tee(examples, count)
        each = (member.predict(copy, target) for member, copy in zip(self.members, copies, strict=True))
        return map(combined, zip(*each, strict=True))

    def save(self, folder: Path) -> None:
        for number, member in enumerate(self.members):
            save_model(member, folder / str(number))

    @classmethod
    def load(cls, folder: Path) -> Self:
        count = sum(path.name.isdecimal() for path in folder.iterdir())
        return cls([load_model(folder / str(number)) for number in range(count)])
