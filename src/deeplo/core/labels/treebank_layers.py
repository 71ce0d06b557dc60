"""A treebank's layers as one label, which stays consistent when several models' answers are combined."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from deeplo.core.examples import Label, Prediction
from deeplo.core.labels.layers import Layers, layered
from deeplo.core.labels.scaling import Array
from deeplo.core.labels.treebank import BLANK, WordError

_FOLLOW_THE_TAG = ("xpos", "feats")
_WORDS_MAY_LACK = ("xpos", "feats")


@dataclass(frozen=True)
class TreebankLayers(Layers):
    """In an ensemble, a layer that `sources` names comes from the member with that number, and any other from all."""

    name = "treebank"

    sources: Mapping[str, int] = field(default_factory=dict)

    def from_rows(self, rows: Sequence[Sequence[str]]) -> Label:
        """A word whose XPOS or features were cleared has none. Any other gap in a layer is refused by its word."""
        columns = []
        for name, cells in zip(self.types, zip(*rows, strict=True), strict=True):
            if any(cells) and not all(cells) and name not in _WORDS_MAY_LACK:
                message = f"This word's {name} is empty. Fill it in, or clear the {name} of the whole sentence."
                raise WordError(message).at(cells.index(""))
            columns.append([cell or BLANK for cell in cells] if any(cells) else cells)
        return super().from_rows(list(zip(*columns, strict=True)))

    def suspicion(self, prediction: Prediction, label: Label) -> Array:
        """Return, for each word, the largest margin p(predicted part) - p(given part) among its layers.

        A word has only a few candidates for its lemma, features and arc. By 1 - p(given part), most sentences would
        tie at 1. A part that is blank, or that is scored as right, has no margin. The other layers were predicted
        given the model's tag, so their margins are multiplied by its probability, or by 0 if the given tag differs.
        """
        margins = np.zeros(len(self.to_rows(label)))
        trust = np.ones_like(margins)
        if tags := prediction.layers.get("upos"):
            agrees = self.types["upos"].matches(tags.label, label.get("upos", tags.label))
            trust = (1 - self.types["upos"].suspicion(tags, tags.label)) * agrees
        for name, own in self._each(prediction.layers, label):
            guess = prediction.layers[name]
            margin = own.suspicion(guess, label[name]) - own.suspicion(guess, guess.label)
            margin = margin if name == "upos" else margin * trust
            margins = np.maximum(margins, np.where(own.matches(guess.label, label[name]), 0, margin))
        return margins

    def combine(self, predictions: Sequence[Prediction]) -> Prediction:
        """A word gets a tag that some member chose. Its XPOS and features come only from the members that did."""
        layers = dict(super().combine(predictions).layers)
        layers |= {name: predictions[n].layers[name] for name, n in self.sources.items() if name in layers}
        if "upos" in layers.keys() - self.sources.keys():
            members = [each for each in predictions if "upos" in each.layers]
            layers["upos"] = _best_of(layers["upos"], [each.layers["upos"].label for each in members])
            agrees = np.array([each.layers["upos"].label for each in members]) == layers["upos"].label
            for name in (name for name in _FOLLOW_THE_TAG if name in layers):
                answers = [each.layers[name].label for each in members]
                layers[name] = _best_of(layers[name], np.where(agrees, answers, np.array(None)).tolist())
        return layered(layers)

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"sources": dict(self.sources)}

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        return replace(super().from_settings(settings), sources=settings["sources"])


def _best_of(mean: Prediction, answers: Sequence[Sequence[str | None]]) -> Prediction:
    """For each word, choose the likeliest of the members' answers. None is no answer."""
    if mean.probabilities is None:
        return mean
    label, confidence = [], 1.0
    for row, options in zip(mean.probabilities, zip(*answers, strict=True), strict=True):
        share, part = max((row[mean.classes.index(option)], option) for option in options if option is not None)
        label.append(part)
        confidence *= float(share)
    return replace(mean, label=tuple(label), confidence=min(confidence, 1.0))
