"""English CoNLL-2003 (Tjong Kim Sang and De Meulder 2003), from the user's own copy, with open gazetteers."""

import functools
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deeplo.core.errors import InputError, require
from deeplo.core.examples import Corpus
from deeplo.core.needs import GAZETTEER
from deeplo.core.read_options import ReadOptions
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin, catalogue
from deeplo.resources.name_lists import NameLists, read_entries

_FILE_NAMES = {
    "train": ("eng.train", "train.txt"),
    "dev": ("eng.testa", "valid.txt", "dev.txt"),
    "test": ("eng.testb", "test.txt"),
}
_LISTS = {
    "PER": "firstname.5k lastname.5000 people.family_name first_names.json",
    "LOC": "location.country geonames.json",
    "ORG": "sports.sports_team sports.sports_league government.government_agency education.university book.newspaper "
    "business.sponsor automotive.make",
}
_DAYS_AND_MONTHS = (
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday "
    "January February March April May June July August September October November December"
)


@dataclass(frozen=True, kw_only=True)
class Conll2003(Dataset):
    """Its text is not openly licensed, so `folder` is the user's own copy. The lists were made without it.

    `places` is the share of the list of places that is kept. The same entries are kept in every run.
    """

    folder: Path | None = None
    places: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 <= self.places <= 1, f"places must be from 0 to 1, not {self.places}.", key="places")

    def tasks(self) -> Sequence[str]:
        return ("ner",)

    def require_fit_for(self, task: Task) -> None:
        super().require_fit_for(task)
        require(self.folder, "CoNLL-2003 cannot be downloaded. Give the folder that has eng.train as dataset.folder.")

    def pins(self) -> Sequence[Pin]:
        return catalogue("english_names")

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        return {split: task.read(self._file(names), ReadOptions(), split) for split, names in _FILE_NAMES.items()}

    def built_in_resources(self) -> Mapping[str, Any]:
        return {GAZETTEER: functools.partial(_english_names, self.places)}

    def _file(self, names: Sequence[str]) -> Path:
        assert self.folder is not None
        for name in names:
            if (self.folder / name).is_file():
                return self.folder / name
        raise InputError(f"There is no {' or '.join(names)} here. Give the folder that has it.", self.folder)


@functools.cache
def _english_names(places: float) -> NameLists:
    read = {Path(pin.path).name: read_entries(pin.fetch(), "latin-1", []) for pin in catalogue("english_names")}
    entries = {label: [entry for name in names.split() for entry in read[name]] for label, names in _LISTS.items()}
    entries["LOC"] = [entry for entry in entries["LOC"] if zlib.crc32(entry.casefold().encode()) < places * 2**32]
    return NameLists(entries, [*read["english.stop"], *_DAYS_AND_MONTHS.split()])
