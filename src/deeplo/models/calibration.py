"""A model whose confidences are corrected to match how often it is right. The label type does the arithmetic."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from deeplo.core.examples import MAIN, Example, Label, Prediction
from deeplo.core.labels.base import LabelType
from deeplo.core.model import Model
from deeplo.core.system.files import read_json, write_json
from deeplo.models.saving import load_label_type, load_model, save_label_type, save_model


@dataclass(frozen=True)
class Calibration:
    label_type: LabelType
    parameters: Mapping[str, Any]

    def __call__(self, prediction: Prediction) -> Prediction:
        return self.label_type.calibrated(prediction, self.parameters)

    @classmethod
    def fitted(cls, label_type: LabelType, predictions: Sequence[Prediction], gold: Sequence[Label]) -> Self:
        """Fit to predictions for examples that the model had not seen."""
        return cls(label_type, label_type.fit_calibration(predictions, gold))


@dataclass(frozen=True)
class Calibrated:
    kind: ClassVar[str] = "calibrated"

    model: Model
    calibration: Calibration

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        return map(self.calibration, self.model.predict(examples, target))

    def save(self, folder: Path) -> None:
        save_model(self.model, folder / "inner")
        save_label_type(self.calibration.label_type, folder)
        write_json(folder / "calibration.json", self.calibration.parameters)

    @classmethod
    def load(cls, folder: Path) -> Self:
        calibration = Calibration(load_label_type(folder), read_json(folder / "calibration.json"))
        return cls(load_model(folder / "inner"), calibration)
