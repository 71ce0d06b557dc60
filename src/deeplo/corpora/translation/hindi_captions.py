"""Hindi to English: two corpora of captions, and what general parallel text is public and small."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from deeplo.core.errors import InputError, Notice, require
from deeplo.core.examples import Corpus
from deeplo.core.images import IMAGE, Image
from deeplo.core.task import Task
from deeplo.corpora.translation.captions import Captions
from deeplo.datasets.dataset import SPLITS
from deeplo.datasets.downloads import Pin, catalogue
from deeplo.formats.text_file import TextFile
from deeplo.tasks.translation.images import images_for

_GENOME = "shantipriyap/SiloNLP_WAT2022"
_TAG_MARK = "##"


def _file(ending: str) -> Path:
    return next(pin for pin in catalogue("translation") if pin.path.endswith(ending)).fetch()


def _lines(ending: str) -> list[str]:
    return [line for _, line in TextFile(_file(ending), "utf-8").lines()]


def _rows(ending: str, delimiter: str) -> list[dict[str, str]]:
    with _file(ending).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def _general_pairs() -> Iterator[Sequence[str]]:
    """Yield pairs from Tatoeba, part of HindEnCorp, crowd-translated Wikipedia, NTREX's news, and PUD."""
    yield from ((row[3], row[1]) for row in (line.split("\t") for line in _lines("2025-02-11.tsv")))
    yield from ((row["hindi_sentence"], row["english_sentence"]) for row in _rows("Corpus.csv", ","))
    for part in ("dev", "devtest", "test"):
        yield from zip(_lines(f"/{part}.hi-en.hi"), _lines(f"/{part}.hi-en.en.0"), strict=True)
    yield from zip(_lines("ref.hin.txt"), _lines("src.eng.txt"), strict=True)
    mark = "# text = "
    sides = (_lines(f"{code}_pud-ud-test.conllu") for code in ("hi", "en"))
    yield from zip(
        *([line.removeprefix(mark) for line in side if line.startswith(mark)] for side in sides), strict=True
    )


@dataclass(frozen=True, kw_only=True)
class _HindiCaptions(Captions):
    def pins(self) -> Sequence[Pin]:
        is_needed = self.training != "real" and "train" not in self.files()
        return [pin for pin in catalogue("translation") if pin.repository != _GENOME and is_needed]

    def general(self, task: Task) -> Corpus:
        examples = task.corpus("train", _general_pairs()).examples
        message = "Stand-in: the general pairs are five small public corpora. Give a larger one as dataset.parallel."
        return Corpus(
            tuple(example for example in examples if example.input and example.label), notices=(Notice(message),)
        )


@dataclass(frozen=True, kw_only=True)
class HindiVisualGenome(_HindiCaptions):
    """In place of each photograph of Parida et al. 2019, this counts the objects among ten detections in it."""

    def pins(self) -> Sequence[Pin]:
        return [*(pin for pin in catalogue("translation") if pin.repository == _GENOME), *super().pins()]

    def captions(self, task: Task) -> Mapping[str, Corpus]:
        rows = {split: _rows(f"hvg/{split}.en.hi.tsv", "\t") for split in SPLITS}
        found = {split: [row["en"].partition(_TAG_MARK)[2].split(",") for row in rows[split]] for split in SPLITS}
        objects = sorted({tag for tags in found["train"] for tag in tags} - {""})
        corpora = {}
        for split in SPLITS:
            counts = np.array([[tags.count(kind) for kind in objects] for tags in found[split]], np.float32)
            examples = []
            for number, (row, vector) in enumerate(zip(rows[split], counts, strict=True), 1):
                example = task.example(f"{split}:{number}", row["hi"], row["en"].partition(_TAG_MARK)[0])
                examples.append(replace(example, features={IMAGE: Image(example.id, vector)}))
            corpora[split] = Corpus(tuple(example for example in examples if example.input and example.label))
        return corpora


@dataclass(frozen=True, kw_only=True)
class Flickr30k(_HindiCaptions):
    """`folder` is the user's copy, with `results_20130124.token` and `flickr30k-images` as they are shipped.

    They ship no Hindi, so it must also hold `dev.tsv` and `test.tsv`, with the columns source, target and image. No
    caption of their pictures is used for training.
    """

    folder: Path | None = None

    def captions(self, task: Task) -> Mapping[str, Corpus]:
        if self.folder is None:
            raise InputError("Flickr30k cannot be downloaded. Give the folder of your copy as dataset.folder.")
        require(self.training != "real", "Flickr30k has no Hindi to train on. Set dataset.training=monolingual.")
        pictures, path = self.folder / "flickr30k-images", self.folder / "results_20130124.token"
        options = replace(self.read_options(), images=pictures)
        corpora = {split: task.read(self.folder / f"{split}.tsv", options, split) for split in ("dev", "test")}
        scored = {example.features[IMAGE].content for corpus in corpora.values() for example in corpus.examples}
        rows = [(number, *line.partition("\t")[::2]) for number, line in TextFile(path).lines() if line.strip()]
        images = images_for(pictures, [(number, name.partition("#")[0]) for number, name, _ in rows], path, "train")
        train = (
            replace(task.example(f"caption:{number}", "", caption), features={IMAGE: image})
            for (number, _, caption), image in zip(rows, images, strict=True)
            if image.content not in scored and caption.strip()
        )
        return {"train": Corpus(tuple(train))} | corpora
