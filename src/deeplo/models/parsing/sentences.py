"""The sentences that pass through the pipeline, and the predictions that its stages add to them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from deeplo.core.examples import Prediction
from deeplo.core.labels.treebank import BLANK

T = TypeVar("T")
Matrix = NDArray[np.float32]
Names = Mapping[str, float]
"""A word's sparse features, each with its value."""
Choices = dict[str, float]
"""A word's candidates in one layer, each with its probability. The first is the answer."""


@dataclass(frozen=True, eq=False)
class Sentence:
    """`vectors` is [words, width], from the encoder; without one the width is 0. `layers` are what is known so far.

    The layer `tag` is the word class that later stages build on: UPOS, or XPOS in a treebank that has only that.
    """

    words: tuple[str, ...]
    surface: Sequence[Names]
    vectors: Matrix
    layers: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def layer(self, name: str) -> Sequence[str]:
        return self.layers.get(name, (BLANK,) * len(self.words))

    def with_layer(self, name: str, parts: Iterable[str]) -> "Sentence":
        return replace(self, layers={**self.layers, name: tuple(parts)})


def column(sentences: Iterable[Sentence], layer: str) -> list[str]:
    return [part for sentence in sentences for part in sentence.layer(layer)]


def stacked_vectors(sentences: Sequence[Sentence]) -> Matrix:
    return np.concatenate([sentence.vectors for sentence in sentences])


def by_sentence(items: Sequence[T], sentences: Sequence[Sentence]) -> Iterator[Sequence[T]]:
    """Cut a list with an item for each word into the sentences' parts."""
    ends = accumulate((len(sentence.words) for sentence in sentences), initial=0)
    return (items[start:end] for start, end in pairwise(ends))


def ranked(names: Sequence[str], probabilities: NDArray[np.floating]) -> Choices:
    return {names[index]: float(probabilities[index]) for index in np.argsort(-probabilities, kind="stable")}


def prediction_of(words: Sequence[Choices]) -> Prediction:
    classes = tuple(sorted({name for choices in words for name in choices}))
    columns = {name: number for number, name in enumerate(classes)}
    table = np.zeros((len(words), len(classes)), np.float32)
    for row, choices in zip(table, words, strict=True):
        row[[columns[name] for name in choices]] = list(choices.values())
    label = tuple(next(iter(choices)) for choices in words)
    confidence = np.prod([choices[part] for choices, part in zip(words, label, strict=True)])
    return Prediction(label, min(float(confidence), 1.0), classes, table)
