"""What all interlinear files have in common: records, the names of their tiers, and a copy with answers in it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from deeplo.core.errors import InputError, Notice, nearest_choices
from deeplo.core.text import leipzig
from deeplo.formats.tables.row import NoSuchColumnError, plain

# Toolbox's markers, the shared task's, the names in FLEx's exports, and CLDF's columns, in the order of preference.
TIER_NAMES = {
    "words": (
        *("tx", "t", "word", "words", "token", "tokens", "input", "text", "txt", "transcription"),
        *("primarytext", "sentence", "utterance", "example"),
    ),
    "morphemes": ("mb", "m", "morphemes", "morpheme", "segmentation", "morph", "morphs", "mo", "analyzedword"),
    "glosses": ("ge", "g", "gl", "gloss", "glosses", "lexgloss", "gls", "gn", "label", "prediction"),
    "translation": (
        "ft",
        "f",
        "l",
        "translation",
        "freetranslation",
        "free",
        "fte",
        "fe",
        "tr",
        "fn",
        "translatedtext",
    ),
}
_KEYS = {
    "words": "dataset.text_column",
    "morphemes": "task.morpheme_tier",
    "glosses": "dataset.label_column",
    "translation": "task.translation_tier",
}


class Record(NamedTuple):
    """A sentence. `morphemes` and `glosses` have an item for each word, which is empty where there is none.

    If its lines do not align, it has only its words and translation, and answers are never written into it.
    """

    line: int
    words: tuple[str, ...]
    morphemes: tuple[str, ...]
    glosses: tuple[str, ...]
    translation: str = ""
    document: str | None = None
    is_aligned: bool = True
    confidences: tuple[float | None, ...] = ()
    """Of a record that a model has filled in: the probability of each guess, or None where the word had its gloss."""


@dataclass(frozen=True)
class Tiers:
    """The names that the user gave to tiers, by the keys of `TIER_NAMES`. Those in `required` must exist."""

    named: Mapping[str, int | str | None]
    required: Collection[str] = ()

    def key(self, tier: str) -> str:
        return _KEYS[tier]

    def find(self, names: Sequence[str], path: Path) -> dict[str, int]:
        """The position among `names` of each tier that is there."""
        plain_names, found = [plain(name) for name in names], {}
        for tier, name in self.named.items():
            if isinstance(name, int) and 0 < name <= len(names):
                found[tier] = name - 1
            elif name is not None and plain(str(name)) in plain_names:
                found[tier] = plain_names.index(plain(str(name)))
            elif name is not None and tier in self.required:
                message = f"{_KEYS[tier]}={name} is no tier of this file. {nearest_choices(str(name), names)}"
                raise NoSuchColumnError(message, path, key=_KEYS[tier])
        for tier, usual in TIER_NAMES.items():
            free = [plain_names.index(name) for name in usual if name in plain_names]
            if tier not in found and (free := [position for position in free if position not in found.values()]):
                found[tier] = free[0]
        if "words" not in found and "morphemes" in found:
            found["words"] = found["morphemes"]
        if "words" not in found:
            message = f"It is unclear which tier has the words. Name it with {_KEYS['words']}."
            raise InputError(f"{message} {nearest_choices('', filter(None, names))}", path, key=_KEYS["words"])
        return found


class InterlinearFile(ABC):
    path: Path
    records: list[Record]
    facts: dict[str, str | int]
    notices: list[Notice]

    def fields(self, record: Record) -> dict[str, Any]:
        """The record's own JSON object, if the file is JSON Lines."""
        return {}

    @abstractmethod
    def can_keep(self, output: Path | None) -> bool:
        """Whether `output` names this file's own format, so that `write` can copy all of it."""

    @abstractmethod
    def write(self, output: Path | None, changed: Mapping[int, Record], added: Sequence[Record] = ()) -> None:
        """Copy the file, with the morphemes and glosses of the records that have `changed`, by line, and new ones."""


def misaligned(path: Path, line: int, tier: str, items: int, words: int) -> Notice:
    message = f"The {tier} line has {items} items for {words} words. The record stays as it is, and is not learnt from."
    return Notice(message, path, line)


def with_boundaries_of(form: str, gloss: str) -> str:
    """The gloss with the boundary symbols that a morpheme has around it: `-lar` and `PL` give `-PL`."""
    before, _, after = form.partition(form.strip("-=~") or form)
    return before + gloss + after


def marked(morphemes: str, gloss: str) -> list[tuple[str, str, str, str]]:
    """Each morpheme as (boundary before, form, gloss, boundary after). An affix has the boundary on its stem's side.

    The stem is the longest morpheme whose gloss is no category label.
    """
    if (pair := leipzig.paired(morphemes, gloss)) is None:
        return [("", morphemes, gloss, "")]
    (forms, boundaries), (glosses, _) = pair
    stem = max(range(len(forms)), key=lambda n: (not leipzig.is_grammatical(glosses[n]), len(forms[n])))
    return [
        (boundaries[n - 1] if n > stem else "", form, glosses[n], boundaries[n] if n < stem else "")
        for n, form in enumerate(forms)
    ]
