"""Inflected forms and their lemmas, from task 1 of CoNLL-SIGMORPHON 2017 (Cotterell et al. 2017)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from deeplo.core.errors import InputError, nearest_choices
from deeplo.core.examples import Corpus
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin, catalogue

_SETTINGS = {100: "low", 1000: "medium", 10000: "high"}
_FROM_TREEBANK_NAMES = {"nbokmaal": "norwegian-bokmal", "nnynorsk": "norwegian-nynorsk"}


@dataclass(frozen=True, kw_only=True)
class Sigmorphon(Dataset):
    """`examples` chooses among the shared task's three sizes of training set."""

    examples: Literal[100, 1000, 10000] = 1000

    def languages(self) -> None:
        return None

    def tasks(self) -> Sequence[str]:
        return ("normalization",)

    def pins(self) -> Sequence[Pin]:
        ending = f"-train-{_SETTINGS[self.examples]}"
        pins = [pin for pin in catalogue("sigmorphon") if pin.path.endswith(ending)]
        by_language = {pin.path.removeprefix("all/task1/").removesuffix(ending): pin for pin in pins}
        language = _FROM_TREEBANK_NAMES.get(self.language or "", self.language or "").lower()
        if language not in by_language:
            raise InputError(
                f"SIGMORPHON has no dataset.language={self.language}. {nearest_choices(language, by_language)}"
            )
        return [by_language[language]]

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        rows = (line.split("\t") for line in self.pins()[0].lines())
        return {"train": task.corpus("train", ((form, lemma) for lemma, form, _ in rows))}
