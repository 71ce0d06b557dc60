"""A baseline for normalization that changes nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.core.system.files import read_json, write_json
from deeplo.core.task import Task


@dataclass(frozen=True)
class Identity:
    """Copies each word. The confidence is the share of training words that are unchanged, with add-one smoothing."""

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return wrong_kind(task, "transduction") or Offers(is_trivial=True)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        unchanged = sum(example.input == example.label for example in data.main.train)
        return Fit(IdentityModel((unchanged + 1) / (len(data.main.train) + 2)))


@dataclass(frozen=True)
class IdentityModel:
    kind: ClassVar[str] = "identity"

    confidence: float

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        return (Prediction(example.input, self.confidence) for example in examples)

    def save(self, folder: Path) -> None:
        write_json(folder / "confidence.json", self.confidence)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(read_json(folder / "confidence.json"))
