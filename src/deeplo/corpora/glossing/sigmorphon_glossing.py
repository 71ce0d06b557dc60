"""Interlinear texts from the SIGMORPHON 2023 shared task on glossing (Ginn et al. 2023)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from deeplo.core.errors import require
from deeplo.core.examples import Corpus
from deeplo.core.read_options import ReadOptions
from deeplo.core.task import Task
from deeplo.datasets.dataset import SPLITS, Dataset
from deeplo.datasets.downloads import Pin, find_pin

FOLDERS = {"git": "Gitksan", "lez": "Lezgi", "ntu": "Natugu", "nyb": "Nyangbo", "ddo": "Tsez"}


@dataclass(frozen=True, kw_only=True)
class SigmorphonGlossing(Dataset):
    """The closed track has words and translations. The open track adds the morphemes, in training and as input."""

    language: str | None = "lez"
    track: Literal["closed", "open"] = "open"

    def languages(self) -> Sequence[str]:
        return tuple(FOLDERS)

    def tasks(self) -> Sequence[str]:
        return ("glossing",)

    def pins(self) -> Sequence[Pin]:
        require(self.language, f"Choose a dataset.language from: {', '.join(FOLDERS)}.", key="dataset.language")
        start, number = f"data/{FOLDERS[str(self.language)]}/{self.language}", 1 + (self.track == "open")
        paths = (f"{start}-{split}-track{number}-uncovered" for split in SPLITS)
        return [find_pin("glossing", "sigmorphon/2023glossingST", path) for path in paths]

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        return {
            split: task.read(pin.fetch(), ReadOptions(), split) for split, pin in zip(SPLITS, self.pins(), strict=True)
        }
