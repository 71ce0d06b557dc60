"""Japanese news and web text, segmented by MeCab with UniDic. It stands in for the Mainichi, BCCWJ and NWJC corpora."""

import functools
import gzip
import json
import re
import shlex
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Literal

from deeplo.core.examples import Corpus, Example
from deeplo.core.learner import seeded
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin, find_pin

_SENTENCE = re.compile(r"[^。]+。?")
_FEWEST_CHARACTERS, _MOST_CHARACTERS = 4, 150  # the rest are scraps and lists


def _news(path: Path) -> list[str]:
    return [row.split("\t")[1] for row in gzip.decompress(path.read_bytes()).decode().split("\n")[1:] if row]


def _web(path: Path) -> list[str]:
    """A document's clauses are on numbered lines, among lines of votes."""
    return ["".join(re.findall(r"^\d+ (.*)", block, re.MULTILINE)) for block in path.read_text("utf-8").split("\n\n")]


def _everyday(path: Path) -> list[str]:
    return path.read_text("utf-8").splitlines()


def _wikipedia(path: Path) -> list[str]:
    return [entry["text"] for entry in json.loads(path.read_bytes())]


_SOURCES: dict[str, tuple[str, str, Callable[[Path], list[str]]]] = {
    "news": ("tm4roon/jawikinews-headline-dataset", "full-articles/origin.tsv.gz", _news),
    "web": ("ku-nlp/KWDLC", "disc/disc_crowdsourcing.txt", _web),
    "everyday": ("odashi/small_parallel_enja", "train.ja", _everyday),
    "wikipedia": ("stockmarkteam/ner-wikipedia-dataset", "ner.json", _wikipedia),
}
# For each split, the sources that it draws on, each with a range in per cent of its shuffled documents.
_DOMAINS = {
    "news": {"train": [("news", 0, 44)], "dev": [("news", 44, 46)], "test": [("news", 46, 50)]},
    "web": {"train": [("web", 0, 36)], "dev": [("web", 36, 40)], "test": [("web", 40, 50)]},
    "other_news": {"train": [("news", 50, 100)]},
    "not_news": {"train": [("web", 50, 100), ("everyday", 0, 100), ("wikipedia", 0, 100)]},
}


@dataclass(frozen=True, kw_only=True)
class Japanese(Dataset):
    """`other_news` and `not_news` are for learning vectors: they share no document with `news` and `web`."""

    libraries: ClassVar[tuple[str, ...]] = ("fugashi", "unidic_lite")

    domain: Literal["news", "web", "other_news", "not_news"] = "news"

    def tasks(self) -> Sequence[str]:
        return ("language_modelling",)

    def pins(self) -> Sequence[Pin]:
        return [_pin(source) for source, _, _ in _DOMAINS[self.domain]["train"]]

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        return {
            split: Corpus(tuple(example for share in shares for example in _examples(task, *share)))
            for split, shares in _DOMAINS[self.domain].items()
        }


def _pin(source: str) -> Pin:
    return find_pin("language_modelling", *_SOURCES[source][:2])


def _examples(task: Task, source: str, start: int, end: int) -> Iterator[Example]:
    documents = _documents(source)
    for number in range(start * len(documents) // 100, end * len(documents) // 100):
        for position, sentence in enumerate(documents[number]):
            words = _segmenter().parse(sentence).split()
            yield replace(task.example(f"{source}:{number}.{position}", words, ""), document=f"{source}:{number}")


def _documents(source: str) -> list[list[str]]:
    """List a source's shuffled documents, in NFKC and without spaces. A sentence that recurs is kept once."""
    texts = _SOURCES[source][2](_pin(source).fetch())
    seeded(0, source).shuffle(texts)
    first: dict[str, int] = {}
    for number, text in enumerate(texts):
        for sentence in _SENTENCE.findall("".join(unicodedata.normalize("NFKC", text).split())):
            if _FEWEST_CHARACTERS <= len(sentence) <= _MOST_CHARACTERS:
                first.setdefault(sentence, number)
    documents: list[list[str]] = [[] for _ in texts]
    for sentence, number in first.items():
        documents[number].append(sentence)
    return documents


@functools.cache
def _segmenter() -> Any:
    import fugashi
    import unidic_lite

    folder = Path(unidic_lite.DICDIR)
    return fugashi.GenericTagger(shlex.join(["-Owakati", "-d", str(folder), "-r", str(folder / "mecabrc")]))
