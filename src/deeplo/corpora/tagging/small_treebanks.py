"""Five small treebanks of Universal Dependencies 2.5, for which parsers' scores from raw text are published."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from deeplo.core.examples import Corpus
from deeplo.core.read_options import ReadOptions
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin, catalogue

LANGUAGES = ("buryat", "kazakh", "kurmanji", "lithuanian", "tamil")


@dataclass(frozen=True, kw_only=True)
class SmallTreebanks(Dataset):
    """The official splits. Buryat, Kazakh and Kurmanji have no dev set."""

    language: str | None = "kazakh"

    def languages(self) -> Sequence[str]:
        return LANGUAGES

    def tasks(self) -> Sequence[str]:
        return ("treebank", "pos")

    def pins(self) -> Sequence[Pin]:
        return [pin for pin in catalogue("treebank") if f"/ud_{self.language}-" in pin.repository.lower()]

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        paths = {pin.path.removesuffix(".conllu").rpartition("-")[2]: pin.fetch() for pin in self.pins()}
        return {split: task.read(path, ReadOptions(), split) for split, path in paths.items()}
