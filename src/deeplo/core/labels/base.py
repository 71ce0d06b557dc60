"""The base class of label types. Code that handles labels asks their type, and never looks inside a label."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np

from deeplo.core.examples import Label, Prediction
from deeplo.core.labels.scaling import Array, fit_platt, fit_temperature, platt_scaled, tempered
from deeplo.core.records import Record, Records, Scores, Weights, ratio, scores_by_label
from deeplo.core.registry import Registry

UncertaintyMeasure = Literal["least_confidence", "breaking_ties", "entropy", "viterbi"]

_TINY = 1e-300


@dataclass(frozen=True)
class LabelType:
    """How labels of one shape are stored, shown, compared, combined, calibrated and doubted.

    A label is hashable, and has one part for each token if `per_token`, or else a single part. The methods here
    assume that a prediction's `probabilities`, if it has any, give each part a distribution over its `classes`.
    A type for which that is untrue, such as a set, overrides `combine` and `distributions`. See docs/own-task.md.
    """

    name: ClassVar[str]
    per_token: ClassVar[bool] = False
    is_closed: ClassVar[bool] = True
    """Whether the parts come from a fixed inventory, as classes do and spellings do not."""
    has_menu: ClassVar[bool] = False
    """Whether each cell of a sheet holds exactly one of the task's `label_choices`."""

    @property
    def columns(self) -> tuple[str, ...]:
        """The headers of a sheet's label columns."""
        return ("label",)

    def parts(self, label: Label) -> tuple[Any, ...]:
        return tuple(label) if self.per_token else (label,)

    def join(self, parts: Iterable[Any]) -> Label:
        return tuple(parts) if self.per_token else next(iter(parts))

    def to_json(self, label: Label) -> Any:
        return label

    def to_output(self, label: Label) -> Any:
        """Return the label for a user's `.jsonl` file. Unlike `to_json`, this may leave details out."""
        return self.to_json(label)

    def from_json(self, value: Any) -> Label:
        return tuple(value) if self.per_token else value

    def show(self, label: Label) -> tuple[str, ...]:
        """Return the text of a sheet's cell for each part."""
        return self.parts(label)

    def parse(self, cells: Sequence[str]) -> Label:
        """Undo `show`. Raise an `InputError` for cells that cannot be read."""
        return self.join(cells)

    def to_rows(self, label: Label) -> list[tuple[str, ...]]:
        """Return a sheet's row for each part, with a cell for each of `columns`."""
        return [(cell,) for cell in self.show(label)]

    def from_rows(self, rows: Sequence[Sequence[str]]) -> Label:
        return self.parse([row[0] for row in rows])

    def names(self, label: Label) -> Iterable[str]:
        """List the items of the inventory that the label uses, with repeats."""
        return self.parts(label) if self.is_closed else ()

    def renamed(self, label: Label, old: str, new: str) -> Label:
        """Return the label with one of its `names` replaced."""
        return self.join(new if part == old else part for part in self.parts(label))

    def matches(self, label: Label, gold: Label) -> list[bool]:
        """Say for each part whether it is right."""
        return [own == true for own, true in zip(self.parts(label), self.parts(gold), strict=True)]

    def record(self, label: Label, gold: Label) -> Record:
        """Count what `score` and `score_labels` need to know about one example."""
        matches = self.matches(label, gold)
        return Counter(parts=len(matches), right=sum(matches)) + self.label_record(label, gold)

    def label_record(self, label: Label, gold: Label) -> Counter[str]:
        """Count `gold:NAME`, `predicted:NAME` and `matched:NAME` for the names in one example."""
        sides = {"gold": self.names(gold), "predicted": self.names(label), "matched": self.matched_names(label, gold)}
        return Counter(f"{side}:{name}" for side, names in sides.items() for name in names)

    def matched_names(self, label: Label, gold: Label) -> Iterable[str]:
        return set(self.names(label)) & set(self.names(gold))

    def score(self, records: Records, weights: Weights = None) -> Scores:
        return {"accuracy": ratio(records.total("right", weights), records.total("parts", weights))}

    def score_labels(self, records: Records) -> dict[str, Scores]:
        return scores_by_label(records)

    def shuffled(self, labels: Sequence[Label], rng: random.Random) -> list[Label]:
        """Deal the parts of the labels out at random, which gives a baseline that only guesses."""
        parts = [part for label in labels for part in self.parts(label)]
        rng.shuffle(parts)
        return [self.join([parts.pop() for _ in self.parts(label)]) for label in labels]

    def combine(self, predictions: Sequence[Prediction]) -> Prediction:
        """Average p(k) over the models, part by part. Without probabilities, each votes with its confidence."""
        tables = [each.probabilities for each in predictions if each.probabilities is not None]
        if len(tables) < len(predictions):
            votes: defaultdict[Label, float] = defaultdict(float)
            for each in predictions:
                votes[each.label] += each.confidence / len(predictions)
            return Prediction(*max(votes.items(), key=lambda vote: vote[1]))
        classes = tuple(sorted({name for each in predictions for name in each.classes}))
        columns = {name: column for column, name in enumerate(classes)}
        mean = np.zeros((*tables[0].shape[:-1], len(classes)))
        for each, table in zip(predictions, tables, strict=True):
            mean[..., [columns[name] for name in each.classes]] += table / len(tables)
        label = self.join(classes[column] for column in np.atleast_1d(mean.argmax(-1)))
        return Prediction(label, min(float(np.prod(mean.max(-1))), 1.0), classes, mean)

    def distributions(self, prediction: Prediction) -> tuple[Array, list[int]] | None:
        """Return the probabilities as [parts, classes], with the column of each predicted part, if there are any."""
        if prediction.probabilities is None:
            return None
        chosen = list(map(prediction.classes.index, self.parts(prediction.label)))
        return np.atleast_2d(np.asarray(prediction.probabilities, float)), chosen

    def uncertainty(self, prediction: Prediction, measure: UncertaintyMeasure = "least_confidence") -> Array:
        """Return the uncertainty of each part t, shape [parts] (Settles 2012).

        `least_confidence` is 1 - p(ŷ_t); `breaking_ties` is 1 - (p(likeliest) - p(second)) (Scheffer et al. 2001);
        `entropy` is -Σ_k p(k) log p(k); `viterbi` shares -log p(ŷ) of the whole label equally among its parts.
        Without `distributions`, the first three are all 1 - p(ŷ).
        """
        length = len(self.parts(prediction.label))
        if measure == "viterbi":
            return np.full(length, -np.log(max(prediction.confidence, _TINY)) / length)
        if (found := self.distributions(prediction)) is None:
            return np.full(length, 1.0 - prediction.confidence)
        table, chosen = found
        if measure == "least_confidence":
            return 1 - table[range(length), chosen]
        if measure == "entropy":
            return -(table * np.log(table.clip(_TINY))).sum(axis=1)
        ranked = np.sort(np.pad(table, ((0, 0), (1, 0))))
        return 1 - (ranked[:, -1] - ranked[:, -2])

    def chances(self, prediction: Prediction, names: Sequence[str]) -> Array:
        """Return the probability that a whole input has each name, shape [names]. It is 0 for an unknown name."""
        if prediction.probabilities is None:
            return np.array([prediction.confidence * (name == prediction.label) for name in names])
        known = dict(zip(prediction.classes, prediction.probabilities.tolist(), strict=True))
        return np.array([known.get(name, 0.0) for name in names])

    def suspicion(self, prediction: Prediction, label: Label) -> Array:
        """Return how likely each part of a given label is to be wrong, shape [parts].

        This is 1 - p(given part), the complement of self-confidence (Northcutt et al. 2021). Without
        `distributions`, it is the confidence of a prediction that disagrees.
        """
        if (found := self.distributions(prediction)) is None:
            return prediction.confidence * ~np.array(self.matches(prediction.label, label), bool)
        columns = {name: column for column, name in enumerate(prediction.classes)}
        rows = zip(found[0], self.parts(label), strict=True)
        return np.array([1 - row[columns[part]] if part in columns else 1.0 for row, part in rows])

    def fit_calibration(self, predictions: Sequence[Prediction], gold: Sequence[Label]) -> dict[str, Any]:
        """Return the parameters of `calibrated`, as JSON, fitted on examples that the model had not seen."""
        parameters = {"temperature": 1.0, "slope": 1.0, "bias": 0.0}
        matches = [self.matches(each.label, label) for each, label in zip(predictions, gold, strict=True)]
        tables = [table for table in map(self.distributions, predictions) if table is not None]
        if len(tables) == len(predictions):
            parameters["temperature"] = fit_temperature(tables, [right for each in matches for right in each])
            if not self.per_token:
                return parameters
        confidences = [self.calibrated(each, parameters).confidence for each in predictions]
        return parameters | fit_platt(confidences, list(map(all, matches)))

    def calibrated(self, prediction: Prediction, parameters: Mapping[str, Any]) -> Prediction:
        """Temper the distributions, and Platt-scale the confidence unless it is one of their cells. The label stays."""
        confidence, probabilities = prediction.confidence, prediction.probabilities
        if (found := self.distributions(prediction)) is not None:
            table = tempered(found[0], parameters["temperature"])
            confidence = math.prod(map(table.item, range(len(table)), found[1]))
            probabilities = table if self.per_token else table[0]
        if found is None or self.per_token:
            confidence = float(platt_scaled(confidence, parameters["slope"], parameters["bias"]))
        return replace(prediction, confidence=confidence, probabilities=probabilities)

    def settings(self) -> dict[str, Any]:
        """Return what a saved model keeps of this type, as JSON. `restored_type` reads it."""
        return {"name": self.name} | asdict(self)

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        return cls(**settings)


LABEL_TYPES = Registry[LabelType]("deeplo.core.labels", "name", "label type", group="deeplo.labels")


def restored_type(settings: Mapping[str, Any]) -> LabelType:
    return LABEL_TYPES[settings["name"]].from_settings({key: settings[key] for key in settings if key != "name"})
