"""WikiGold (Balasuriya et al. 2009; CC BY 4.0), in the split of Liang et al. 2020 as Meng et al. 2021 publish it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from deeplo.core.examples import Corpus
from deeplo.core.needs import NOISY
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin, find_pin

_FILE_STEMS = {"train": "train", "dev": "valid", "test": "test"}


@dataclass(frozen=True, kw_only=True)
class WikiGold(Dataset):
    """Words and tags stand in two parallel files, a sentence on each line."""

    def tasks(self) -> Sequence[str]:
        return ("ner",)

    def pins(self) -> Sequence[Pin]:
        gold = (_pin(split, layer) for split in _FILE_STEMS for layer in ("text", "label_true"))
        return [*gold, _pin("train", "label_dist")]

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        return {split: _read(task, split, "label_true") for split in _FILE_STEMS}

    def built_in_resources(self) -> Mapping[str, Any]:
        return {NOISY: self.built_in_noisy}

    def built_in_noisy(self, task: Task) -> Corpus:
        return _read(task, "train", "label_dist")


def _read(task: Task, split: str, layer: str) -> Corpus:
    words, tags = ([tuple(line.split()) for line in _pin(split, name).lines()] for name in ("text", layer))
    return task.corpus(split, zip(words, tags, strict=True))


def _pin(split: str, layer: str) -> Pin:
    return find_pin("ner", "yumeng5/RoSTER", f"data/wikigold/{_FILE_STEMS[split]}_{layer}.txt")
