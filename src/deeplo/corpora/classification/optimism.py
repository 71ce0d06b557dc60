"""TweetEval's training tweets for emotion (Mohammad et al. 2018; Barbieri et al. 2020), as two uneven classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from deeplo.core.examples import Corpus
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin, catalogue

_OPTIMISM = "2"


@dataclass(frozen=True, kw_only=True)
class Optimism(Dataset):
    """The texts and their labels are read from two parallel files."""

    def tasks(self) -> Sequence[str]:
        return ("classification",)

    def pins(self) -> Sequence[Pin]:
        return catalogue("optimism")

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        texts, numbers = (pin.lines() for pin in self.pins())
        labels = ("optimism" if number.strip() == _OPTIMISM else "other" for number in numbers)
        return {"train": task.corpus("train", zip(texts, labels, strict=True))}
