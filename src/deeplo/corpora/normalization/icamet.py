"""The Innsbruck letter corpus, which may not be redistributed, from the user's own copy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from deeplo.core.errors import InputError
from deeplo.core.examples import Corpus
from deeplo.core.task import Task
from deeplo.corpora.normalization.historical import cleaned_examples
from deeplo.datasets.dataset import SPLITS, Dataset
from deeplo.formats.text_file import TextFile


@dataclass(frozen=True, kw_only=True)
class Icamet(Dataset):
    """`folder` holds Pettersson's (2016) three files of word pairs, each with train, dev or test in its name."""

    folder: Path | None = None

    def languages(self) -> Sequence[str]:
        return ("english",)

    def tasks(self) -> Sequence[str]:
        return ("normalization",)

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        if self.folder is None:
            raise InputError("ICAMET cannot be downloaded. Give the folder of your copy as dataset.folder.")
        corpora = {}
        for split in SPLITS:
            if len(files := list(self.folder.glob(f"*{split}*"))) != 1:
                raise InputError(f"Exactly one file here must have {split} in its name. Rename them.", self.folder)
            lines = [line for _, line in TextFile(files[0], self.encoding).lines()]
            corpora[split] = Corpus(tuple(cleaned_examples(lines, split)))
        return corpora
