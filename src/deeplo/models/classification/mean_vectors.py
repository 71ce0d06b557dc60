"""Logistic regression on the mean, or the sum, of a text's word vectors."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

from deeplo.core.errors import InputError
from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.core.needs import VECTORS
from deeplo.core.system.files import read_json, write_json
from deeplo.core.task import Task
from deeplo.core.vectors.loading import load_vectors
from deeplo.core.vectors.table import Vectors
from deeplo.models.classification.linear import LinearClassifier, LinearLearner
from deeplo.models.classification.ngrams import texts_of, words_of

Pooling = Literal["mean", "sum"]

NO_VECTORS = "needs word vectors: add embeddings=svd, or embeddings=file with a table of your own"
_TEXTS_POOLED_TOGETHER = 4096


@dataclass(frozen=True, kw_only=True)
class MeanVectors(LinearLearner):
    """Classifies pooled word vectors. They are standardised first, so that one penalty suits any table."""

    pooling: Pooling = "mean"

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        if refusal := wrong_kind(task, "classification"):
            return refusal
        if VECTORS not in have:
            return Refusal(NO_VECTORS, needs=VECTORS)
        return Offers(probabilities=True, uses_vectors=True)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        if data.vectors is None:
            raise InputError(f"mean_vectors {NO_VECTORS}.")
        features = pooled(texts_of(data.main.train), data.vectors, self.pooling)
        if not features.any():
            message = "No word of the training texts has a vector. Check that embeddings= fits the language."
            raise InputError(message, key="embeddings")
        centre = features.mean(axis=0, dtype=np.float64).astype(np.float32)
        features -= centre
        scale = float(np.linalg.norm(features)) / len(features) ** 0.5 or 1.0
        fitted = self.classifier(features / scale, data.main, context)
        weights = fitted.weights / np.float32(scale)
        classifier = replace(fitted, weights=weights, bias=fitted.bias - centre @ weights)
        return Fit(MeanVectorsModel(data.vectors, self.pooling, classifier))


class MeanVectorsModel:
    kind: ClassVar[str] = "mean_vectors"

    def __init__(self, vectors: Vectors, pooling: Pooling, classifier: LinearClassifier) -> None:
        self.vectors = vectors
        self.pooling = pooling
        self.classifier = classifier

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        return self.classifier.predict(examples, lambda texts: pooled(texts, self.vectors, self.pooling))

    def save(self, folder: Path) -> None:
        write_json(folder / "pooling.json", self.pooling)
        self.vectors.save(folder / "vectors")
        self.classifier.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_vectors(folder / "vectors"), read_json(folder / "pooling.json"), LinearClassifier.load(folder))


def pooled(texts: Sequence[str], vectors: Vectors, pooling: Pooling = "mean") -> NDArray[np.float32]:
    """Pool each text's word vectors into [texts, dimension]. Words without a vector are skipped."""
    found = np.zeros((len(texts), vectors.dimension), np.float32)
    for start in range(0, len(texts), _TEXTS_POOLED_TOGETHER):
        numbers: dict[str, int] = {}
        together = texts[start : start + _TEXTS_POOLED_TOGETHER]
        rows = [[numbers.setdefault(word, len(numbers)) for word in words_of(text)] for text in together]
        table = vectors.lookup(list(numbers))
        has_vector = np.count_nonzero(table, axis=1) > 0
        for position, row in enumerate(rows, start):
            found[position] = table[row].sum(axis=0) / (max(has_vector[row].sum(), 1) if pooling == "mean" else 1)
    return found
