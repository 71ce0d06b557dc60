"""A model for each of several targets."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar, Self

from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.model import Model
from deeplo.core.system.files import read_json, write_json
from deeplo.models.saving import load_model, save_model


class ByTarget:
    """The models share no weights, because each keeps those of the epoch that was best for its own target."""

    kind: ClassVar[str] = "multitask"

    def __init__(self, models: Mapping[str, Model]) -> None:
        self.models = models

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterable[Prediction]:
        return self.models[target].predict(examples)

    def save(self, folder: Path) -> None:
        write_json(folder / "targets.json", list(self.models))
        for number, model in enumerate(self.models.values()):
            save_model(model, folder / str(number))

    @classmethod
    def load(cls, folder: Path) -> Self:
        names = read_json(folder / "targets.json")
        return cls({name: load_model(folder / str(number)) for number, name in enumerate(names)})
