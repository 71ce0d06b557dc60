"""Three sets of English spellings. They stand in for ICAMET and the two auxiliary sets of Bollmann et al. 2018."""

import json
import tarfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from deeplo.core.examples import Corpus
from deeplo.core.learner import seeded
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin, find_pin

Pairs = Iterator[tuple[str, str]]
_HELD_OUT_SHARE = 0.1


def _early_modern(path: Path) -> Pairs:
    """Read `old:new:code` lines, but not those with several words or code 1, which keeps archaic endings."""
    for line in path.read_text("utf-8").splitlines():
        fields = line.split(":")
        if not line.startswith("#") and len(fields) == 3 and fields[2].strip() != "1" and "," not in line:
            yield fields[0], fields[1]


def _tweets(path: Path) -> Pairs:
    with tarfile.open(path) as archive:
        file = archive.extractfile("lexnorm2015/train_data.json")
        assert file is not None
        for tweet in json.load(file):
            pairs = zip(tweet["input"], tweet["output"], strict=True)
            yield from ((old, new) for old, new in pairs if old[0].isalnum() and not old.startswith("http"))


def _learners(path: Path) -> Pairs:
    rows = (line.split("\t") for line in path.read_text("utf-8").splitlines())
    return ((row[2], row[4]) for row in rows if row[3] == "M")


_SOURCES: dict[str, tuple[str, str, Callable[[Path], Pairs]]] = {
    "early_modern": ("uwgraphics/VEP-pipeline", "standardizer_dictionary.txt", _early_modern),
    "tweets": ("noisy-text/noisy-text.github.io", "2015/files/lexnorm2015.tgz", _tweets),
    "learners": ("EducationalTestingService/TOEFL-Spell", "Annotations.tsv", _learners),
}


@dataclass(frozen=True, kw_only=True)
class EnglishSpelling(Dataset):
    """The pairs are put in lower case and shuffled once. Dev and test each get a tenth."""

    variety: Literal["early_modern", "tweets", "learners"] = "early_modern"

    def languages(self) -> Sequence[str]:
        return ("english", self.variety)

    def tasks(self) -> Sequence[str]:
        return ("normalization",)

    def pins(self) -> Sequence[Pin]:
        return [find_pin("english_spelling", *_SOURCES[self.variety][:2])]

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        pairs = [
            (old.lower(), new.lower()) for old, new in _SOURCES[self.variety][2](self.pins()[0].fetch()) if old and new
        ]
        seeded(0, self.variety).shuffle(pairs)
        held = round(_HELD_OUT_SHARE * len(pairs))
        splits = {"train": pairs[2 * held :], "dev": pairs[:held], "test": pairs[held : 2 * held]}
        return {split: task.corpus(split, part) for split, part in splits.items()}
