"""An ensemble of equally weighted models. The label type combines their predictions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import tee
from pathlib import Path
from typing import ClassVar, Self

from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.labels.base import LabelType
from deeplo.core.model import Model
from deeplo.models.saving import load_label_type, load_model, save_label_type, save_model


@dataclass(frozen=True)
class Ensemble:
    kind: ClassVar[str] = "ensemble"

    members: Sequence[Model]
    label_type: LabelType

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        count = len(self.members)
        copies = [examples] * count if isinstance(examples, Sequence) else tee(examples, count)
        each = (member.predict(copy, target) for member, copy in zip(self.members, copies, strict=True))
        return map(self.label_type.combine, zip(*each, strict=True))

    def save(self, folder: Path) -> None:
        save_label_type(self.label_type, folder)
        for number, member in enumerate(self.members):
            save_model(member, folder / str(number))

    @classmethod
    def load(cls, folder: Path) -> Self:
        count = sum(path.name.isdecimal() for path in folder.iterdir())
        return cls([load_model(folder / str(number)) for number in range(count)], load_label_type(folder))
