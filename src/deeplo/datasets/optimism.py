"""TweetEval's training tweets for emotion (Mohammad et al. 2018; Barbieri et al. 2020), as two uneven classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from deeplo.data.examples import Corpus
from deeplo.data.formats.text_file import TextFile
from deeplo.data.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin, catalogue

_OPTIMISM = "2"


@dataclass(frozen=True, kw_only=True)
class Optimism(Dataset):
    """Texts and labels stand in two parallel files."""

    def tasks(self) -> Sequence[str]:
        return ("classification",)

    def pins(self) -> Sequence[Pin]:
        return catalogue("optimism")

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        texts, labels = (TextFile(pin.fetch()).lines() for pin in self.pins())
        examples = (
            task.example(f"train:{number}", text, "optimism" if label.strip() == _OPTIMISM else "other")
            for (number, text), (_, label) in zip(texts, labels, strict=True)
        )
        return {"train": Corpus(tuple(examples))}
