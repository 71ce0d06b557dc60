"""Morphological features, predicted one by one and in keeping with the tag."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import softmax

from deeplo.core.labels.treebank import BLANK, bundle_of, features_in
from deeplo.core.system.files import read_json, write_json
from deeplo.models.parsing.sentences import Choices, Matrix, Names, Sentence, column, ranked, stacked_vectors
from deeplo.models.parsing.softmax import IMPOSSIBLE, Softmax

_RELATED_WEIGHT = 0.5
_SEEN_BONUS = 2.0
_MOST_CHOICES = 5

Bundles = Mapping[str, Mapping[str, int]]


@dataclass(frozen=True)
class Morphology:
    """Has a classifier for each feature, such as Case, among its values and its absence.

    A word may get only the values that training showed with its tag. A bundle b then scores Σ_f log p(b_f), plus a
    bonus if it is among the `bundles` seen with the tag. The likeliest value of each feature makes one more candidate,
    so a bundle that was never seen can win.
    """

    softmax: Softmax
    bundles: Bundles
    related: "Morphology | None" = None

    @classmethod
    def fit(cls, sentences: Sequence[Sentence], related: "Morphology | None" = None) -> Self:
        bundles: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for tag, bundle in zip(column(sentences, "tag"), column(sentences, "feats"), strict=True):
            bundles[tag][bundle] += 1
        distinct = {bundle for own in bundles.values() for bundle in own}
        values = sorted({feature for bundle in distinct for feature in features_in(bundle)})
        names = sorted({_name(value) for value in values})
        groups = [[f"{name}=", *(value for value in values if _name(value) == name)] for name in names]
        columns = {bundle: _columns(bundle, groups) for bundle in distinct}
        gold = np.array([columns[bundle] for bundle in column(sentences, "feats")])
        prior = _prior(sentences, groups, bundles, related)
        return cls(Softmax.fit(groups, _rows(sentences), stacked_vectors(sentences), prior, gold), bundles, related)

    def log_probabilities(self, sentences: Sequence[Sentence]) -> Matrix:
        prior = _prior(sentences, self.softmax.groups, self.bundles, self.related)
        return self.softmax.log_probabilities(_rows(sentences), stacked_vectors(sentences), prior)

    def choices(self, sentences: Sequence[Sentence]) -> list[Choices]:
        groups, classes, logs = self.softmax.groups, self.softmax.classes, self.log_probabilities(sentences)
        blocks = zip(_columns(BLANK, groups), groups, strict=True)
        best = np.stack([start + logs[:, start : start + len(group)].argmax(axis=1) for start, group in blocks], axis=1)
        seen = {tag: np.array([_columns(bundle, groups) for bundle in own]) for tag, own in self.bundles.items()}
        found = []
        for tag, row, columns in zip(column(sentences, "tag"), logs, best, strict=True):
            scores = {bundle_of(classes[n] for n in columns if not classes[n].endswith("=")): row[columns].sum()}
            if tag in seen:
                scores.update(zip(self.bundles[tag], row[seen[tag]].sum(axis=1) + _SEEN_BONUS, strict=True))
            names = sorted(scores, key=lambda name: -scores[name])[:_MOST_CHOICES]
            found.append(ranked(names, softmax([scores[name] for name in names])))
        return found

    def save(self, folder: Path) -> None:
        self.softmax.save(folder)
        write_json(folder / "bundles.json", self.bundles)
        if self.related is not None:
            self.related.save(folder / "related")

    @classmethod
    def load(cls, folder: Path) -> Self:
        related = cls.load(folder / "related") if (folder / "related").exists() else None
        return cls(Softmax.load(folder), read_json(folder / "bundles.json"), related)


def _name(feature: str) -> str:
    return feature.partition("=")[0]


def _columns(bundle: str, groups: Sequence[Sequence[str]]) -> list[int]:
    """Return the column of the bundle's value in each group. A group's first column stands for no value."""
    own, columns, start = {_name(feature): feature for feature in features_in(bundle)}, [], 0
    for group in groups:
        columns.append(start + group.index(own.get(_name(group[0]), group[0])))
        start += len(group)
    return columns


def _rows(sentences: Sequence[Sentence]) -> list[Names]:
    return [
        {**names, f"tag={tag}": 2.0, **{f"{tag} {name}": 1.0 for name in names if name.startswith("suffix")}}
        for sentence in sentences
        for names, tag in zip(sentence.surface, sentence.layer("tag"), strict=True)
    ]


def _prior(
    sentences: Sequence[Sentence], groups: Sequence[Sequence[str]], bundles: Bundles, related: Morphology | None
) -> Matrix:
    """Rule out what was not seen with the tag. Related treebanks say which value is likely, but not whether any is."""
    classes = [name for group in groups for name in group]
    allowed = {tag: {n for bundle in own for n in _columns(bundle, groups)} for tag, own in bundles.items()}
    rows = {
        tag: np.where(np.isin(np.arange(len(classes)), [*allowed.get(tag, _columns(BLANK, groups))]), 0, IMPOSSIBLE)
        for tag in set(column(sentences, "tag"))
    }
    prior = np.array([rows[tag] for tag in column(sentences, "tag")], np.float32)
    if related is not None:
        logs, theirs = related.log_probabilities(sentences).clip(-12), related.softmax.classes
        for group in groups:
            if shared := [value for value in group[1:] if value in theirs]:
                own = logs[:, [*map(theirs.index, shared)]]
                prior[:, [*map(classes.index, shared)]] += _RELATED_WEIGHT * (own - own.max(axis=1, keepdims=True))
    return prior
