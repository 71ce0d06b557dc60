"""Features of the spelling, which a linear head reads beside an encoder's vectors."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from deeplo.core.examples import Example
from deeplo.models.classification.ngrams import texts_of
from deeplo.models.classification.tfidf_features import NgramWeights, Unit, side_by_side
from deeplo.models.tagging.crf.features import sentence_features

_NGRAMS: Mapping[Unit, int] = {"words": 2, "characters": 4}
_MOST_NGRAMS = 20_000  # of each unit
_MOST_WEIGHTS = 3_000_000  # of each unit, so many classes get fewer n-grams


class Surface(Protocol):
    def matrix(self, examples: Sequence[Example]) -> sparse.csr_array:
        """Return a row for each word in tagging, and otherwise for each text."""

    def as_json(self) -> dict[str, Any]: ...


class WordFeatures:
    """The features of `crf`: each word's form, affixes and shape, and some of its neighbours'."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._columns = {name: column for column, name in enumerate(names)}

    def matrix(self, examples: Sequence[Example]) -> sparse.csr_array:
        words = [word for example in examples for word in sentence_features(example, None)]
        rows = [{self._columns[name]: value for name, value in word.items() if name in self._columns} for word in words]
        values = np.array([value for row in rows for value in row.values()], np.float32)
        columns = np.array([column for row in rows for column in row], np.int64)
        return sparse.csr_array((values, columns, np.cumsum([0, *map(len, rows)])), (len(rows), len(self.names)))

    def as_json(self) -> dict[str, Any]:
        return {"names": self.names}


def summed(*models: tuple[WordFeatures, NDArray[np.float32]]) -> tuple[WordFeatures, NDArray[np.float32]]:
    """Return the features and weights [features, K] whose logits are the sum of these models' logits."""
    names = sorted({name for features, _ in models for name in features.names})
    rows, total = {name: row for row, name in enumerate(names)}, np.zeros((len(names), models[0][1].shape[1]), "f")
    for features, weights in models:
        total[[rows[name] for name in features.names]] += weights
    return WordFeatures(names), total


class TextFeatures:
    """The features of `tfidf`: a vector of length 1 for word n-grams, and another for character n-grams."""

    def __init__(self, blocks: Sequence[NgramWeights]) -> None:
        self.blocks = blocks

    def matrix(self, examples: Sequence[Example]) -> sparse.csr_array:
        return side_by_side([block.vectors(texts_of(examples)) for block in self.blocks])

    def as_json(self) -> dict[str, Any]:
        return {"blocks": [block.as_json() for block in self.blocks]}


def surface_of(examples: Sequence[Example], per_token: bool) -> Surface:
    """Return the features that occur in these examples."""
    if per_token:
        names = {name for example in examples for word in sentence_features(example, None) for name in word}
        return WordFeatures(sorted(names))
    texts, classes = texts_of(examples), len({example.label for example in examples})
    most = min(_MOST_NGRAMS, _MOST_WEIGHTS // max(classes, 1))
    return TextFeatures([NgramWeights.fit(unit, n, texts, most)[0] for unit, n in _NGRAMS.items()])


def restored_surface(stored: Mapping[str, Any]) -> Surface:
    if "names" in stored:
        return WordFeatures(stored["names"])
    return TextFeatures([NgramWeights(**block) for block in stored["blocks"]])
