"""Normalization from memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from deeplo.data.examples import MAIN, Example, Prediction
from deeplo.data.files import read_json, write_json
from deeplo.data.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.data.task import Task

PairCounts = Mapping[str, Mapping[str, int]]
"""How often each word had each label, both in the order of their first occurrence."""


def count_pairs(examples: Iterable[Example]) -> PairCounts:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        counts[str(example.input)][str(example.label)] += 1
    return dict(counts)


@dataclass(frozen=True)
class Lookup:
    """A word's most frequent label in training, or on a tie the earliest. An unseen word stays as it is."""

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return wrong_kind(task, "transduction") or Offers()

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        return Fit(LookupModel(count_pairs(data.main.train)))


class LookupModel:
    """p(y | x) = (n(x, y) + ½) / (n(x) + 1). Unseen words stay unchanged about as often as those seen once did."""

    kind: ClassVar[str] = "lookup"

    def __init__(self, counts: PairCounts) -> None:
        self.counts = counts
        seen_once = [word for word, labels in counts.items() if sum(labels.values()) == 1]
        self._unchanged = (sum(word in counts[word] for word in seen_once) + 1) / (len(seen_once) + 2)

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        for example in examples:
            if labels := self.counts.get(str(example.input)):
                label = max(labels, key=labels.__getitem__)
                yield Prediction(label, (labels[label] + 0.5) / (sum(labels.values()) + 1))
            else:
                yield Prediction(example.input, self._unchanged)

    def save(self, folder: Path) -> None:
        write_json(folder / "counts.json", self.counts)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(read_json(folder / "counts.json"))
