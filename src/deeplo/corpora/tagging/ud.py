"""Treebanks of Universal Dependencies, by language. docs/datasets.md gives releases, credits and licences."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from deeplo.core.errors import InputError, Notice, nearest_choices
from deeplo.core.examples import Corpus
from deeplo.core.read_options import ReadOptions
from deeplo.core.sampling import hold_out
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin, catalogue

# Name: its treebank, then the other names that it goes by.
TREEBANKS = {
    "arabic": ("Arabic-PADT", "ar"),
    "arabic_pud": ("Arabic-PUD", "ar_pud"),
    "basque": ("Basque-BDT", "eu"),
    "bulgarian": ("Bulgarian-BTB", "bg"),
    "catalan": ("Catalan-AnCora", "ca"),
    "chukchi": ("Chukchi-HSE", "ckt"),
    "czech": ("Czech-CAC", "cs"),
    "danish": ("Danish-DDT", "da"),
    "dutch": ("Dutch-Alpino", "nl"),
    "english": ("English-EWT", "en"),
    "estonian": ("Estonian-EDT", "et"),
    "finnish": ("Finnish-TDT", "fi"),
    "french": ("French-GSD", "fr"),
    "german": ("German-GSD", "de"),
    "hebrew": ("Hebrew-HTB", "he"),
    "hindi": ("Hindi-PUD", "hi"),
    "hungarian": ("Hungarian-Szeged", "hu"),
    "irish": ("Irish-IDT", "ga"),
    "italian": ("Italian-ISDT", "it"),
    "latin": ("Latin-Perseus", "la"),
    "latvian": ("Latvian-LVTB", "lv"),
    "lithuanian": ("Lithuanian-HSE", "lt"),
    "maltese": ("Maltese-MUDT", "mt"),
    "marathi": ("Marathi-UFAL", "mr"),
    "nbokmaal": ("Norwegian-Bokmaal", "no", "nb", "norwegian", "norwegian_bokmaal"),
    "nnynorsk": ("Norwegian-Nynorsk", "nn", "norwegian_nynorsk"),
    "persian": ("Persian-Seraji", "fa"),
    "polish": ("Polish-PDB", "pl"),
    "portuguese": ("Portuguese-Bosque", "pt"),
    "romanian": ("Romanian-RRT", "ro"),
    "russian": ("Russian-GSD", "ru"),
    "slovak": ("Slovak-SNK", "sk"),
    "slovene": ("Slovenian-SSJ", "sl", "slovenian"),
    "spanish": ("Spanish-GSD", "es"),
    "swedish": ("Swedish-Talbanken", "sv"),
    "tamil": ("Tamil-TTB", "ta"),
    "turkish": ("Turkish-IMST", "tr"),
    "ukrainian": ("Ukrainian-IU", "uk"),
    "urdu": ("Urdu-UDTB", "ur"),
    "wolof": ("Wolof-WTB", "wo"),
}
# Release 2.0's own treebank, where the one above stands in for it.
_FULL_TREEBANKS = {"Czech-CAC": "Czech-PDT", "Hindi-PUD": "Hindi-HDTB"}
_SPLIT = re.compile(r"-ud-(train|dev|test)")


@dataclass(frozen=True, kw_only=True)
class Treebank(Dataset):
    """Most train files are large, so by default half of dev stands in; `stand_in=false` gets the real one."""

    stand_in: bool = True

    def languages(self) -> None:
        return None

    def tasks(self) -> Sequence[str]:
        return ("pos", "treebank")

    def pins(self) -> Sequence[Pin]:
        treebank = self._treebank()
        if self.stand_in:
            return _pins("ud", treebank)
        treebank = _FULL_TREEBANKS.get(treebank, treebank)
        full = _pins("ud_full", treebank)
        return [*full, *(pin for pin in _pins("ud", treebank) if _split_of(pin) not in map(_split_of, full))]

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        corpora: dict[str, Corpus] = {}
        for pin in self.pins():
            split = _split_of(pin)
            name = pin.path if split in corpora else split  # Czech's train set comes in four files
            corpus = task.read(pin.fetch(), ReadOptions(label_column=self.label_column), name)
            earlier = corpora[split].examples if split in corpora else ()
            corpora[split] = replace(corpus, examples=earlier + corpus.examples)
        if "train" in corpora or self.train is not None:
            return corpora
        if "dev" in corpora:
            note = "the first half of dev is used as train"
        else:
            note = "only a test file is used, whose first half is halved into train and dev"
            corpora["dev"], corpora["test"] = _halves(corpora["test"], task)
        train, corpora["dev"] = _halves(corpora["dev"], task)
        notice = Notice(f"Stand-in data for {self.language}: {note}. Scores are not comparable with published ones.")
        return corpora | {"train": replace(train, notices=(notice,))}

    def _treebank(self) -> str:
        wanted = (self.language or "").lower().replace("-", "_")
        for name, (treebank, *aliases) in TREEBANKS.items():
            if wanted == name or wanted in aliases:
                return treebank
        problem = f"has no treebank for dataset.language={self.language}" if wanted else "needs dataset.language"
        raise InputError(f"dataset=ud {problem}. {nearest_choices(wanted, TREEBANKS)}")


def _pins(name: str, treebank: str) -> list[Pin]:
    return [pin for pin in catalogue(name) if pin.repository == f"UniversalDependencies/UD_{treebank}"]


def _split_of(pin: Pin) -> str:
    return _SPLIT.findall(pin.path)[0]


def _halves(corpus: Corpus, task: Task) -> list[Corpus]:
    return [replace(corpus, examples=tuple(half)) for half in hold_out(corpus.examples, task, 0.5, None)]
