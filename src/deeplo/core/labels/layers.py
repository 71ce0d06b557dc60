"""Several layers of annotation on one example, such as lemmas, tags and a tree, handled as one label."""

import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, Self

import numpy as np

from deeplo.core.errors import InputError
from deeplo.core.examples import MAIN, Example, Label, Prediction
from deeplo.core.labels.base import LabelType, UncertaintyMeasure, restored_type
from deeplo.core.labels.scaling import Array
from deeplo.core.records import Record, Records, Scores, Weights


class LayeredLabel(dict[str, Label]):
    """A label for each layer that an example has. It is hashable, like every label, so it must not be changed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def layered(predictions: Mapping[str, Prediction]) -> Prediction:
    """Join a prediction for each layer into one, whose confidence is the product of theirs."""
    label = LayeredLabel({name: each.label for name, each in predictions.items()})
    return Prediction(label, math.prod(each.confidence for each in predictions.values()), layers=predictions)


def layer_examples(examples: Iterable[Example], layer: str) -> list[Example]:
    """Return the examples that have a layer, with it as their label, for a learner that knows nothing of layers."""
    return [replace(each, labels={MAIN: each.label[layer]}) for each in examples if layer in each.labels.get(MAIN, ())]


@dataclass(frozen=True)
class Layers(LabelType):
    """Passes each layer of a `LayeredLabel` to that layer's type. Predictions come from `layered`.

    A layer that the gold label or the prediction lacks is not scored. Metrics are named `LAYER_METRIC`, and the rows
    of the label table `LAYER/NAME`.
    """

    name = "layers"

    types: Mapping[str, LabelType]

    @property
    def per_token(self) -> bool:  # type: ignore[override]
        return any(own.per_token for own in self.types.values())

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(f"label: {name}" for name in self.types)

    def _each(self, *labels: Mapping[str, Any]) -> Iterator[tuple[str, LabelType]]:
        return ((name, own) for name, own in self.types.items() if all(name in label for label in labels))

    def to_json(self, label: Label) -> Any:
        return {name: own.to_json(label[name]) for name, own in self._each(label)}

    def from_json(self, value: Any) -> Label:
        return LayeredLabel({name: own.from_json(value[name]) for name, own in self._each(value)})

    def to_rows(self, label: Label) -> list[tuple[str, ...]]:
        """A missing layer has empty cells. Among token rows, a layer of the whole input stands in the first."""
        columns = (own.show(label[name]) if name in label else () for name, own in self.types.items())
        return list(zip_longest(*columns, fillvalue=""))

    def from_rows(self, rows: Sequence[Sequence[str]]) -> Label:
        label = LayeredLabel()
        for (name, own), cells in zip(self.types.items(), zip(*rows, strict=True), strict=True):
            if own.per_token and any(cells) and not all(cells):
                raise InputError(f"The layer {name} is filled in for only some tokens. Fill in all of them, or none.")
            if not own.per_token and any(cells[1:]):
                raise InputError(f"The layer {name} is about the whole sentence. Write it in the first row only.")
            if any(cells):
                label[name] = own.parse(cells if own.per_token else cells[:1])
        return label

    def names(self, label: Label) -> Iterable[str]:
        return (f"{name}/{item}" for name, own in self._each(label) for item in own.names(label[name]))

    def matches(self, label: Label, gold: Label) -> list[bool]:
        return [right for name, own in self._each(label, gold) for right in own.matches(label[name], gold[name])]

    def record(self, label: Label, gold: Label) -> Record:
        records = {name: own.record(label[name], gold[name]) for name, own in self._each(label, gold)}
        return {f"{name}/{key}": value for name, record in records.items() for key, value in record.items()}

    def score(self, records: Records, weights: Weights = None) -> Scores:
        scores = {name: own.score(records.within(f"{name}/"), weights) for name, own in self.types.items()}
        return {f"{name}_{metric}": value for name, own in scores.items() for metric, value in own.items()}

    def score_labels(self, records: Records) -> dict[str, Scores]:
        tables = {name: own.score_labels(records.within(f"{name}/")) for name, own in self.types.items()}
        return {f"{name}/{item}": scores for name, table in tables.items() for item, scores in table.items()}

    def shuffled(self, labels: Sequence[Label], rng: random.Random) -> list[Label]:
        dealt = {
            name: iter(own.shuffled([label[name] for label in labels if name in label], rng))
            for name, own in self.types.items()
        }
        return [LayeredLabel({name: next(dealt[name]) for name in label}) for label in labels]

    def combine(self, predictions: Sequence[Prediction]) -> Prediction:
        found = {name: [each.layers[name] for each in predictions if name in each.layers] for name in self.types}
        return layered({name: self.types[name].combine(members) for name, members in found.items() if members})

    def uncertainty(self, prediction: Prediction, measure: UncertaintyMeasure = "least_confidence") -> Array:
        """A token is as uncertain as its most uncertain layer. A layer of the whole input counts for every token."""
        layers = [own.uncertainty(prediction.layers[name], measure) for name, own in self._each(prediction.layers)]
        return np.max(np.broadcast_arrays(*layers), axis=0)

    def suspicion(self, prediction: Prediction, label: Label) -> Array:
        """A token is as suspect as its most suspect layer."""
        both = {name: label[name] for name in prediction.layers if name in label}
        layers = [own.suspicion(prediction.layers[name], label[name]) for name, own in self._each(both)]
        return np.max(np.broadcast_arrays(np.zeros(len(self.to_rows(label))), *layers), axis=0)

    def fit_calibration(self, predictions: Sequence[Prediction], gold: Sequence[Label]) -> dict[str, Any]:
        parameters = {}
        for name, own in self.types.items():
            if known := [n for n, label in enumerate(gold) if name in label and name in predictions[n].layers]:
                layer = [predictions[number].layers[name] for number in known]
                parameters[name] = own.fit_calibration(layer, [gold[number][name] for number in known])
        return parameters

    def calibrated(self, prediction: Prediction, parameters: Mapping[str, Any]) -> Prediction:
        layers = dict(prediction.layers)
        for name in layers.keys() & parameters.keys():
            layers[name] = self.types[name].calibrated(layers[name], parameters[name])
        return layered(layers)

    def settings(self) -> dict[str, Any]:
        return {"name": self.name, "types": {name: own.settings() for name, own in self.types.items()}}

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        return cls({name: restored_type(own) for name, own in settings["types"].items()})
