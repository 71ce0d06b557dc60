"""Normalization by looking each word up in the training pairs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.core.system.files import read_json, write_json
from deeplo.core.task import Task
from deeplo.models.casing import capitals_carry_over, restore_capitals

PairCounts = Mapping[str, Mapping[str, int]]
"""How often each word had each label, both in the order of their first occurrence."""

_USUAL_AGREEMENT = 0.9


def count_pairs(examples: Iterable[Example]) -> PairCounts:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        counts[str(example.input)][str(example.label)] += 1
    return dict(counts)


@dataclass(frozen=True)
class Lookup:
    """Predicts a word's most frequent training label, or the earliest on a tie. An unseen word is copied."""

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return wrong_kind(task, "transduction") or Offers()

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        return Fit(LookupModel(count_pairs(data.main.train)))


class LookupModel:
    """p(y | x) = n(x, y) / (n(x) + α), where 1 / (1 + α) is how often two occurrences of a word share their label.

    The confidence for an unseen word is the share of unchanged words among those that were seen once.
    """

    kind: ClassVar[str] = "lookup"

    def __init__(self, counts: PairCounts) -> None:
        self.counts = counts
        self.folds_case = capitals_carry_over((word, label) for word, labels in counts.items() for label in labels)
        self.folded = _in_lower_case(counts) if self.folds_case else counts
        seen_once = [word for word, labels in counts.items() if sum(labels.values()) == 1]
        self._unchanged = (sum(word in counts[word] for word in seen_once) + 1) / (len(seen_once) + 2)
        agreements = [_agreement(labels.values()) for labels in counts.values() if sum(labels.values()) > 1]
        self._alpha = (len(agreements) + 1) / (sum(agreements) + _USUAL_AGREEMENT) - 1

    def recall(self, word: str) -> Prediction | None:
        """Predict a seen word's label, or return None. Case is ignored if labels keep their words' capitals."""
        if labels := self.counts.get(word):
            return self._most_frequent(labels)
        if self.folds_case and (labels := self.folded.get(word.lower())):
            found = self._most_frequent(labels)
            return Prediction(restore_capitals(word, str(found.label)), found.confidence)
        return None

    def _most_frequent(self, labels: Mapping[str, int]) -> Prediction:
        label = max(labels, key=labels.__getitem__)
        return Prediction(label, labels[label] / (sum(labels.values()) + self._alpha))

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        for example in examples:
            yield self.recall(str(example.input)) or Prediction(example.input, self._unchanged)

    def save(self, folder: Path) -> None:
        write_json(folder / "counts.json", self.counts)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(read_json(folder / "counts.json"))


def _in_lower_case(counts: PairCounts) -> PairCounts:
    """Merge the counts by lower-cased word. A label is lower-cased only if its word had capitals."""
    folded: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word, labels in counts.items():
        for label, count in labels.items():
            folded[word.lower()][label if word == word.lower() else label.lower()] += count
    return dict(folded)


def _agreement(counts: Collection[int]) -> float:
    return sum(count * (count - 1) for count in counts) / (sum(counts) * (sum(counts) - 1))
