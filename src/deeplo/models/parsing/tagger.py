"""The stages that choose one class for each word: its tag, and the finer labels that follow from that."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from deeplo.core.labels.treebank import BLANK, features_in
from deeplo.core.universal import UNIVERSAL_TAGS
from deeplo.models.parsing.sentences import Choices, Matrix, Names, Sentence, column, ranked, stacked_vectors
from deeplo.models.parsing.softmax import IMPOSSIBLE, Softmax
from deeplo.models.tagging.crf.features import shape

_RELATED_WEIGHT = 0.7
_SHAPE_PRIOR = 3.0
_MOST_CHOICES = 8


@dataclass(frozen=True)
class Tagger:
    """Tags each word by its spelling, its neighbours and its vector.

    The prior is a multiple of the log probability from a tagger of `related` treebanks, plus what a word's shape
    says in any language. A treebank with universal tags may get those that its training sentences lack.
    """

    softmax: Softmax
    related: "Tagger | None" = None

    @classmethod
    def fit(cls, sentences: Sequence[Sentence], related: "Tagger | None" = None) -> Self:
        tags = column(sentences, "tag")
        known, seen = [n for n, tag in enumerate(tags) if tag != BLANK], set(tags) - {BLANK}
        classes = sorted(UNIVERSAL_TAGS if seen <= set(UNIVERSAL_TAGS) else seen)
        rows, gold = _surface(sentences), np.array([[classes.index(tags[n])] for n in known])
        vectors, prior = stacked_vectors(sentences)[known], _prior(sentences, classes, related)[known]
        return cls(Softmax.fit([classes], [rows[n] for n in known], vectors, prior, gold), related)

    def log_probabilities(self, sentences: Sequence[Sentence]) -> Matrix:
        prior = _prior(sentences, self.softmax.classes, self.related)
        return self.softmax.log_probabilities(_surface(sentences), stacked_vectors(sentences), prior)

    def choices(self, sentences: Sequence[Sentence]) -> list[Choices]:
        return [ranked(self.softmax.groups[0], row) for row in np.exp(self.log_probabilities(sentences))]

    def save(self, folder: Path) -> None:
        self.softmax.save(folder)
        if self.related is not None:
            self.related.save(folder / "related")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(Softmax.load(folder), cls.load(folder / "related") if (folder / "related").exists() else None)


def _surface(sentences: Sequence[Sentence]) -> list[Names]:
    return [names for sentence in sentences for names in sentence.surface]


def _prior(sentences: Sequence[Sentence], classes: Sequence[str], related: Tagger | None) -> Matrix:
    usual = [_usual_tag(word, n) for sentence in sentences for n, word in enumerate(sentence.words)]
    prior = _SHAPE_PRIOR * (np.array(usual)[:, None] == np.array(classes)).astype(np.float32)
    if related is not None and (shared := sorted(set(classes) & set(related.softmax.classes))):
        logs = related.log_probabilities(sentences)[:, [*map(related.softmax.classes.index, shared)]]
        prior[:, [*map(classes.index, shared)]] += _RELATED_WEIGHT * (logs - logs.mean(axis=1, keepdims=True))
    return prior


def _usual_tag(word: str, position: int) -> str:
    if (own := shape(word)) == "P":
        return "PUNCT"
    return "NUM" if own in ("9", "9P9") else "PROPN" if own == "Xx" and position else ""


@dataclass(frozen=True)
class Refiner:
    """Chooses a label that refines a coarser one, as XPOS does the tag, or a subtype does a relation.

    It may choose only the labels that it has seen with that coarse one.
    """

    softmax: Softmax

    @classmethod
    def fit(cls, rows: Sequence[Names], coarse: Sequence[str], fine: Sequence[str]) -> Self:
        classes = sorted({f"{one}\t{other}" for one, other in zip(coarse, fine, strict=True)})
        numbers = {name: number for number, name in enumerate(classes)}
        gold = np.array([[numbers[f"{one}\t{other}"]] for one, other in zip(coarse, fine, strict=True)])
        return cls(Softmax.fit([classes], rows, _no_vectors(rows), _allowed(coarse, classes), gold))

    def choices(self, rows: Sequence[Names], coarse: Sequence[str]) -> list[Choices]:
        """A word whose coarse label is new to it gets no candidate."""
        classes = self.softmax.classes
        fine, allowed = [name.partition("\t")[2] for name in classes], _allowed(coarse, classes)
        table = np.exp(self.softmax.log_probabilities(rows, _no_vectors(rows), allowed))
        return [
            {fine[n]: float(row[n]) for n in np.argsort(-row, kind="stable")[:_MOST_CHOICES] if scores[n] == 0}
            for row, scores in zip(table, allowed, strict=True)
        ]

    def save(self, folder: Path) -> None:
        self.softmax.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(Softmax.load(folder))


def refining_features(sentences: Sequence[Sentence]) -> list[Names]:
    """Describe each word by its spelling, its tag and its features."""
    return [
        dict.fromkeys(["bias", f"word={word.lower()}", f"end={word[-2:]}", f"tag={tag}", f"all={bundle}"], 1.0)
        | dict.fromkeys(features_in(bundle), 1.0)
        for sentence in sentences
        for word, tag, bundle in zip(sentence.words, sentence.layer("tag"), sentence.layer("feats"), strict=True)
    ]


def _allowed(coarse: Sequence[str], classes: Sequence[str]) -> Matrix:
    belongs = np.array(coarse)[:, None] == np.array([name.partition("\t")[0] for name in classes])
    return np.where(belongs, 0, IMPOSSIBLE).astype(np.float32)


def _no_vectors(rows: Sequence[Names]) -> Matrix:
    return np.zeros((len(rows), 0), np.float32)
