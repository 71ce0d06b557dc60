"""A baseline that predicts the most frequent label."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.labels.sets import set_prediction
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.core.system.files import read_json, write_json
from deeplo.core.task import Task


@dataclass(frozen=True)
class Majority:
    """Predicts the most frequent label. In tagging, a word seen in training gets its own most frequent tag."""

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return wrong_kind(task, "tagging", "classification", "multilabel") or Offers(
            probabilities=True, is_trivial=True
        )

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        if data.main.task.kind == "multilabel":
            return Fit(FrequentLabels(data.main.task.label_counts(data.main.train), len(data.main.train)))
        overall: Counter[str] = Counter()
        by_word: defaultdict[str, Counter[str]] = defaultdict(Counter)
        label_type = data.main.task.label_type
        for example in data.main.train:
            overall.update(label_type.parts(example.label))
            if label_type.per_token:
                for word, tag in zip(example.input, example.label, strict=True):
                    by_word[word][tag] += 1
        return Fit(MajorityModel(overall, by_word))


class MajorityModel:
    """p(k | w) = (n(w, k) + p(k)) / (n(w) + 1): the overall shares break ties, and stand in for an unseen word's."""

    kind: ClassVar[str] = "majority"

    def __init__(self, overall: Mapping[str, int], by_word: Mapping[str, Mapping[str, int]]) -> None:
        self.overall = overall
        self.by_word = by_word
        self.classes = tuple(sorted(overall))
        self._shares = self._counts(overall) / sum(overall.values())
        self._word_shares = {
            word: (self._counts(tags) + self._shares) / (sum(tags.values()) + 1) for word, tags in by_word.items()
        }

    def _counts(self, counts: Mapping[str, int]) -> NDArray[np.float64]:
        return np.array([counts.get(label, 0) for label in self.classes], dtype=float)

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        for example in examples:
            if isinstance(example.input, str):
                shares = self._shares
                yield Prediction(self.classes[shares.argmax()], float(shares.max()), self.classes, shares)
            else:
                shares = np.array([self._word_shares.get(word, self._shares) for word in example.input])
                tags = tuple(self.classes[number] for number in shares.argmax(1))
                yield Prediction(tags, float(shares.max(1).prod()), self.classes, shares)

    def save(self, folder: Path) -> None:
        write_json(folder / "counts.json", {"overall": self.overall, "by_word": self.by_word})

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**read_json(folder / "counts.json"))


class FrequentLabels:
    """Gives every text the same set: the commonest labels, as many as have the best micro F1 in training."""

    kind: ClassVar[str] = "frequent_labels"

    def __init__(self, counts: Mapping[str, int], texts: int) -> None:
        self.counts, self.texts = counts, texts

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        names = tuple(sorted(self.counts))
        shares = np.array([self.counts[name] for name in names]) / self.texts
        ranked = np.sort(shares)[::-1]
        f1 = 2 * ranked.cumsum() / (np.arange(1, len(names) + 1) + shares.sum())
        prediction = set_prediction(names, shares, shares >= (ranked[f1.argmax()] if names else 1))
        return (prediction for _ in examples)

    def save(self, folder: Path) -> None:
        write_json(folder / "counts.json", {"counts": self.counts, "texts": self.texts})

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**read_json(folder / "counts.json"))
