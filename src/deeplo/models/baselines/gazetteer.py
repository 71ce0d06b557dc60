"""A model that only looks words up in the user's lists. It is the baseline for distant supervision."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import ClassVar, Self

from deeplo.core.examples import MAIN, Example, Prediction, Text
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.core.needs import GAZETTEER, NOISY
from deeplo.core.system.files import read_json, write_json
from deeplo.core.task import Task
from deeplo.resources.gazetteer import Gazetteer, MatchRules, lists_can_label
from deeplo.resources.noisy import agreement, with_noisy_labels


@dataclass(frozen=True)
class GazetteerLookup:
    """Labels by the lists. A text that matches no entry gets the commonest class of such texts in training.

    Every prediction's confidence is the model's accuracy on the training set.
    """

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        if refusal := wrong_kind(task, "tagging", "classification"):
            return refusal
        if not lists_can_label(task):
            return Refusal(f"is made for spans and whole texts, and {task.name} has a tag for each word")
        return Offers(uses_noisy=True) if GAZETTEER in have else Refusal("needs dataset.gazetteers", needs=GAZETTEER)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        gazetteer, train = data.resources[GAZETTEER], data.main.train
        if both := with_noisy_labels(train, data.resources.get(NOISY, ())):
            context.emit(agreement(data.main.task, both, len(train)))
        labels = [gazetteer.label(example.input) for example in train]
        unmatched = [example for example, label in zip(train, labels, strict=True) if label is None]
        classes = Counter(str(example.label) for example in unmatched or train)
        fallback = max(classes, key=classes.__getitem__) if data.main.task.kind == "classification" else ""
        right = sum((label or fallback) == example.label for example, label in zip(train, labels, strict=True))
        return Fit(GazetteerModel(gazetteer, fallback, (right + 1) / (len(train) + 2)))


@dataclass(frozen=True)
class GazetteerModel:
    kind: ClassVar[str] = "gazetteer"

    gazetteer: Gazetteer
    fallback: Text
    confidence: float

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        return (Prediction(self.gazetteer.label(each.input) or self.fallback, self.confidence) for each in examples)

    def save(self, folder: Path) -> None:
        lists = {"lists": self.gazetteer.lists, "stop_words": list(self.gazetteer.stop_words)}
        own = {"rules": asdict(self.gazetteer.rules), "fallback": self.fallback, "confidence": self.confidence}
        write_json(folder / "gazetteer.json", lists | own)

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = read_json(folder / "gazetteer.json")
        gazetteer = Gazetteer(stored["lists"], stored["stop_words"], MatchRules(**stored["rules"]))
        return cls(gazetteer, stored["fallback"], stored["confidence"])
