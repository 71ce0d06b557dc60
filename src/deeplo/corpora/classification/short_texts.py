"""Large collections of short texts with topics, whose labels can be hidden to make a pool."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from deeplo.core.errors import InputError
from deeplo.core.examples import Corpus
from deeplo.core.learner import seeded
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin, catalogue
from deeplo.formats.text_file import TextFile

Pairs = Iterable[Sequence[str]]
"""Texts with their labels."""


@dataclass(frozen=True, kw_only=True)
class ShortTexts(Dataset):
    repository: ClassVar[str] = ""

    def tasks(self) -> Sequence[str]:
        return ("classification",)

    def pins(self) -> Sequence[Pin]:
        return [pin for pin in catalogue("short_texts") if pin.repository == self.repository]


@dataclass(frozen=True, kw_only=True)
class Grocery(ShortTexts):
    """Instacart's product names are labelled by aisle. The aisles `missing` and `other` are left out."""

    repository = "Harsha2409/MySQL-and-RedShift-Query-Web-Application-on-AWS"

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        aisles, products = (_rows(pin.fetch()) for pin in self.pins())
        names = {number: name for number, name in aisles if name not in ("missing", "other")}
        return _with_test(task, ((name, names[aisle]) for _, name, aisle, _ in products if aisle in names), 5000)


@dataclass(frozen=True, kw_only=True)
class Clinc(ShortTexts):
    """This is CLINC150 (Larson et al. 2019), without its out-of-scope queries."""

    repository = "clinc/oos-eval"

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        splits = json.loads(self.pins()[0].fetch().read_bytes())
        keys = {"train": "train", "dev": "val", "test": "test"}
        return {split: task.corpus(split, splits[key]) for split, key in keys.items()}


@dataclass(frozen=True, kw_only=True)
class StackOverflow(ShortTexts):
    """Each question title has one of 20 tags, which are given as numbers (Xu et al. 2015)."""

    repository = "jacoxu/StackOverflow"

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        labels, titles = (pin.lines() for pin in self.pins())
        return _with_test(task, zip(titles, labels, strict=True), 4000)


@dataclass(frozen=True, kw_only=True)
class AgNews(ShortTexts):
    """The test file of AG News (Zhang et al. 2015) is split into train and test."""

    repository = "mhjabreel/CharCnn_Keras"

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        return _with_test(task, _class_then_fields(self.pins()[0].fetch()), 1600)


@dataclass(frozen=True, kw_only=True)
class Yahoo(ShortTexts):
    """These are the Yahoo! Answers topics of Zhang et al. 2015, from train.csv and test.csv in `folder`."""

    folder: Path | None = None

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        if self.folder is None:
            raise InputError("Yahoo! Answers cannot be downloaded. Give the folder of your copy as dataset.folder.")
        files = {split: self.folder / f"{split}.csv" for split in ("train", "test")}
        return {split: task.corpus(split, _class_then_fields(path)) for split, path in files.items()}


def _rows(path: Path) -> Iterator[list[str]]:
    return csv.reader(line for _, line in TextFile(path).lines())


def _class_then_fields(path: Path) -> Pairs:
    """Read Zhang et al.'s rows: a class's number, then the parts of a text. A backslash marks a line break."""
    for line, row in enumerate(_rows(path), 1):
        if row and not (len(row) > 1 and row[0].isdecimal()):
            raise InputError("A row here is a class's number, then its text. Use the file as published.", path, line)
        if row:
            yield " ".join(row[1:]).replace("\\n", " ").replace("\\", " "), row[0]


def _with_test(task: Task, pairs: Pairs, size: int) -> dict[str, Corpus]:
    """Split off a test set that is the same for every seed. A text that recurs is kept only once."""
    shuffled = list({text.strip(): label for text, label in pairs}.items())
    seeded(0, "test").shuffle(shuffled)
    return {"train": task.corpus("train", shuffled[size:]), "test": task.corpus("test", shuffled[:size])}
