"""WikiGold (Balasuriya et al. 2009; CC BY 4.0), in the split of Liang et al. 2020 as Meng et al. 2021 publish it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from deeplo.data.examples import Corpus
from deeplo.data.formats.text_file import TextFile
from deeplo.data.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin, find_pin

_FILE_STEMS = {"train": "train", "dev": "valid", "test": "test"}


@dataclass(frozen=True, kw_only=True)
class WikiGold(Dataset):
    """Words and tags stand in two parallel files, a sentence on each line."""

    def tasks(self) -> Sequence[str]:
        return ("ner",)

    def pins(self) -> Sequence[Pin]:
        return [pin for split in _FILE_STEMS for pin in _words_and_tags(split)]

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        corpora = {}
        for split in _FILE_STEMS:
            words, tags = (TextFile(pin.fetch()).lines() for pin in _words_and_tags(split))
            corpora[split] = Corpus(
                tuple(
                    task.example(f"{split}:{number}", text.split(), tuple(labels.split()))
                    for (number, text), (_, labels) in zip(words, tags, strict=True)
                )
            )
        return corpora


def _words_and_tags(split: str) -> list[Pin]:
    paths = (f"data/wikigold/{_FILE_STEMS[split]}_{layer}.txt" for layer in ("text", "label_true"))
    return [find_pin("ner", "yumeng5/RoSTER", path) for path in paths]
