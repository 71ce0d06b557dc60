"""Confidences that mean what they say: temperature scaling (Guo et al. 2017) and Platt scaling (Platt 1999)."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deeplo.core.examples import MAIN, Example, Prediction, Text, parts
from deeplo.core.model import Model
from deeplo.core.spans import is_span_tag, to_bio
from deeplo.core.system.files import read_json, write_json
from deeplo.models.saving import load_model, save_model

Array = NDArray[np.float64]

_TINY = 1e-12
_LIMIT = 4.0  # of each fitted parameter


@dataclass(frozen=True)
class Calibration:
    """p′(k) ∝ p(k)^(1 / temperature) for each class or tag. No label changes.

    A class's confidence is its p′. That of a sentence or a string is σ(slope · logit c + bias), where c is the product
    of its tags' p′, or without probabilities the model's own confidence.
    """

    temperature: float = 1.0
    slope: float = 1.0
    bias: float = 0.0

    def __call__(self, prediction: Prediction) -> Prediction:
        if prediction.probabilities is not None:
            tempered = _tempered(prediction.probabilities, self.temperature)
            confidence = np.prod(np.atleast_2d(tempered)[_own_cells(prediction)])
            prediction = replace(prediction, confidence=float(confidence), probabilities=tempered)
            if isinstance(prediction.label, str):
                return prediction
        return replace(prediction, confidence=float(_scaled(prediction.confidence, self.slope, self.bias)))

    @classmethod
    def fitted(cls, predictions: Sequence[Prediction], gold: Sequence[Text]) -> Self:
        """Minimises the log loss of the confidences against being right, on examples that no model had seen."""
        calibration = cls()
        if all(each.probabilities is not None for each in predictions):
            calibration = cls(_temperature(predictions, gold))
            if isinstance(gold[0], str):
                return calibration
        confidences = np.array([calibration(each).confidence for each in predictions])
        is_right = [all(_are_right(each.label, label)) for each, label in zip(predictions, gold, strict=True)]
        log_slope, bias = _minimum(lambda x: _scaled(confidences, np.exp(x[0]), x[1]), is_right, 2)
        return replace(calibration, slope=float(np.exp(log_slope)), bias=float(bias))


def _temperature(predictions: Sequence[Prediction], gold: Sequence[Text]) -> float:
    tables = [np.atleast_2d(np.asarray(each.probabilities)) for each in predictions]
    width = max(table.shape[1] for table in tables)  # a fold may lack a rare class
    rows = np.concatenate([np.pad(table, ((0, 0), (0, width - table.shape[1]))) for table in tables])
    cells = np.arange(len(rows)), np.concatenate([_own_cells(each)[1] for each in predictions])
    is_right = [x for each, label in zip(predictions, gold, strict=True) for x in _are_right(each.label, label)]
    return float(np.exp(_minimum(lambda x: _tempered(rows, np.exp(x[0]))[cells], is_right, 1)[0]))


def _minimum(confidences: Callable[[Array], Array], is_right: Sequence[bool], parameters: int) -> Array:
    """A standard normal prior keeps a handful of examples from pushing a parameter far from its neutral 0."""
    from scipy.optimize import minimize

    outcomes = np.array(is_right)

    def loss(x: Array) -> float:
        stated = confidences(x)
        return float(x @ x / 2 - np.log(np.where(outcomes, stated, 1 - stated).clip(_TINY)).sum())

    return minimize(
        loss,
        np.zeros(parameters),
        method="Nelder-Mead",
        bounds=[(-_LIMIT, _LIMIT)] * parameters,
        options={"initial_simplex": np.vstack([np.zeros(parameters), np.eye(parameters) / 2]), "xatol": 1e-3},
    ).x


def _tempered(probabilities: NDArray[np.floating], temperature: float) -> Array:
    powers = (probabilities / probabilities.max(-1, keepdims=True)).astype(float) ** (1 / temperature)
    return powers / powers.sum(-1, keepdims=True)


def _scaled(confidence: ArrayLike, slope: float, bias: float) -> Array:
    kept = np.clip(confidence, _TINY, 1 - _TINY)
    return np.exp(-np.logaddexp(0, -slope * np.log(kept / (1 - kept)) - bias))


def _own_cells(prediction: Prediction) -> tuple[list[int], list[int]]:
    columns = [prediction.classes.index(name) for name in parts(prediction.label)]
    return list(range(len(columns))), columns


def _are_right(label: Text, gold: Text) -> list[bool]:
    """A span that a model starts with I- is written and scored as if it started with B-."""
    if not isinstance(label, str) and all(map(is_span_tag, label)):
        label = to_bio(label)
    return [own == true for own, true in zip(parts(label), parts(gold), strict=True)]


@dataclass(frozen=True)
class Calibrated:
    kind: ClassVar[str] = "calibrated"

    model: Model
    calibration: Calibration

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        return map(self.calibration, self.model.predict(examples, target))

    def save(self, folder: Path) -> None:
        save_model(self.model, folder / "inner")
        write_json(folder / "calibration.json", asdict(self.calibration))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_model(folder / "inner"), Calibration(**read_json(folder / "calibration.json")))
