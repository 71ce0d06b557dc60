"""The features from which Eval judges a proposed class for a text. Importing this module imports SciPy."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deeplo.core.examples import Example
from deeplo.core.model import Model
from deeplo.models.classification.class_ngrams import ClassNgrams
from deeplo.models.classification.ngrams import words_of
from deeplo.resources.feedback import feedback_of

_TRIGRAMS = 3
_NO_CLASS = -1
_NEVER_SEEN: Counter[int] = Counter()

Numbers = NDArray[np.intp]
Table = NDArray[np.float32]


@dataclass(frozen=True)
class Cases:
    """Pairs of a text's position and a class's number, each with a row of features."""

    texts: Numbers
    classes: Numbers
    features: Table


class Evidence:
    """Computes Eval's features, from a trigram model of each class and the classes seen with each feedback value."""

    def __init__(self, labelled: Sequence[Example], classes: Sequence[str], feedback_columns: int) -> None:
        self.classes = classes
        self._numbers = {label: number for number, label in enumerate(classes)}
        corpora: list[list[list[str]]] = [[] for _ in classes]
        self._meanings: list[dict[str, Counter[int]]] = [{} for _ in range(feedback_columns)]
        for example, number in zip(labelled, self.numbers(str(each.label) for each in labelled).tolist(), strict=True):
            corpora[number].append(_words(example))
            for meanings, cell in zip(self._meanings, feedback_of(example), strict=False):
                meanings.setdefault(cell, Counter())[number] += 1
        self._sizes = np.array([len(corpus) for corpus in corpora])
        self._ngrams = ClassNgrams(corpora, _TRIGRAMS)

    def numbers(self, labels: Iterable[str]) -> Numbers:
        return np.array([self._numbers.get(label, _NO_CLASS) for label in labels], np.intp)

    def candidates(self, main: Model, texts: Sequence[Example], top: int, from_feedback: bool) -> Cases:
        """Propose Main's `top` classes for each text and, if `from_feedback`, those that its feedback names."""
        probabilities = self._probabilities(main, texts)
        proposed = np.zeros(probabilities.shape, bool)
        rows, top = np.arange(len(texts)), min(top, len(self.classes))
        proposed[rows[:, None], np.argpartition(-probabilities, top - 1)[:, :top]] = True
        for column in range(len(self._meanings) if from_feedback else 0):
            named = self.numbers(_cells(texts, column))
            proposed[rows[named != _NO_CLASS], named[named != _NO_CLASS]] = True
        return self._cases(probabilities, texts, *np.nonzero(proposed))

    def given(self, main: Model, texts: Sequence[Example], classes: Numbers) -> Cases:
        """Compute the features of the given `classes`, [texts, classes for each]."""
        rows = np.repeat(np.arange(len(texts)), classes.shape[1])
        return self._cases(self._probabilities(main, texts), texts, rows, classes.ravel())

    def _probabilities(self, main: Model, texts: Sequence[Example]) -> Table:
        """Return Main's probabilities, [texts, classes]. A class that Main never saw gets 0."""
        predictions = list(main.predict(texts))
        columns = self.numbers(predictions[0].classes)
        table = np.zeros((len(texts), len(self.classes) + 1), np.float32)
        table[:, columns] = [prediction.probabilities for prediction in predictions]
        return table[:, :_NO_CLASS]

    def _cases(self, probabilities: Table, texts: Sequence[Example], rows: Numbers, classes: Numbers) -> Cases:
        words = [_words(example) for example in texts]
        lengths = np.array([len(each) + 1 for each in words], np.float32)
        per_word = self._ngrams.log_probabilities(words) / lengths[:, None]
        features = [
            *_rank_features(probabilities, rows, classes),
            *_rank_features(per_word, rows, classes),
            lengths[rows],
            self._sizes[classes],
        ]
        for column, meanings in enumerate(self._meanings):
            cells = _cells(texts, column)
            named, is_given = self.numbers(cells)[rows], np.array([bool(cell) for cell in cells])[rows]
            seen = [meanings.get(cell, _NEVER_SEEN) for cell in cells]
            support = np.array([each.total() for each in seen])[rows]
            together = np.array(
                [seen[row][number] for row, number in zip(rows.tolist(), classes.tolist(), strict=True)]
            )
            about_cell = (
                named == classes,
                np.where(named == _NO_CLASS, np.nan, probabilities[rows, named]),
                together / (support + 1),
                np.array([_number(cell) for cell in cells])[rows],
            )
            features += [np.where(is_given, feature, np.nan) for feature in about_cell]
        return Cases(rows, classes, np.stack(features, axis=1, dtype=np.float32))


def _rank_features(scores: Table, rows: Numbers, classes: Numbers) -> list[NDArray[np.number]]:
    """Return a class's score, its rank among all classes, and its margin over the best other class."""
    own = scores[rows, classes]
    second, best = np.partition(scores, -min(2, scores.shape[1]))[:, [-min(2, scores.shape[1]), -1]][rows].T
    rank = (scores[rows] > own[:, None]).sum(axis=1)
    return [own, rank, own - np.where(rank == 0, second, best)]


def _words(example: Example) -> list[str]:
    return words_of(str(example.input).lower())


def _cells(texts: Sequence[Example], column: int) -> list[str]:
    return ["".join(feedback_of(example)[column : column + 1]) for example in texts]


def _number(cell: str) -> float:
    try:
        return value if abs(value := float(cell)) < 1e30 else np.nan
    except ValueError:
        return np.nan
