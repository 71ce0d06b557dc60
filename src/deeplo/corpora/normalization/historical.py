"""The historical corpora that Bollmann (2019) compiled. docs/normalization.md gives credits and licences."""

import functools
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from deeplo.core.errors import InputError, nearest_choices
from deeplo.core.examples import MAIN, Corpus, Example, nfc
from deeplo.core.task import Task
from deeplo.datasets.dataset import SPLITS, Dataset
from deeplo.datasets.downloads import Pin, catalogue

# Name: how its files' names start, and its code in the literature.
CORPORA = {
    "german_anselm": ("german-anselm", "de_a"),
    "german_ridges": ("german-ridges", "de_r"),
    "spanish": ("spanish-ps", "es"),
    "hungarian": ("hungarian-hgds", "hu"),
    "icelandic": ("icelandic-icepahc", "is"),
    "portuguese": ("portuguese-ps", "pt"),
    "slovene_bohoric": ("slovene-goo300k-bohoric", "sl_b"),
    "slovene_gaj": ("slovene-goo300k-gaj", "sl_g"),
    "swedish": ("swedish-gaw", "sv"),
}
_DIGIT = re.compile(r"\d")

Pair = tuple[str, str]


@dataclass(frozen=True, kw_only=True)
class Historical(Dataset):
    """The pairs are prepared as in Bollmann et al. 2018. Spanish and Portuguese have a file for each century."""

    def languages(self) -> None:
        return None

    def tasks(self) -> Sequence[str]:
        return ("normalization",)

    def pins(self) -> Sequence[Pin]:
        start = self._file_name_start()
        return sorted((pin for pin in catalogue("normalization") if f"/{start}" in pin.path), key=str)

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        corpora = {}
        for split in SPLITS:
            paths = [pin.fetch() for pin in self.pins() if pin.path.endswith(f".{split}.txt")]
            lines = [line for path in paths for line in path.read_text("utf-8").rstrip().split("\n")]
            corpora[split] = Corpus(tuple(cleaned_examples(lines, split)))
        return corpora

    def _file_name_start(self) -> str:
        wanted = (self.language or "").lower().replace("-", "_")
        for name, (start, code) in CORPORA.items():
            if wanted in (name, code, code.replace("_", "")):
                return start
        problem = f"has no corpus for dataset.language={self.language}" if wanted else "needs dataset.language"
        raise InputError(f"dataset=historical {problem}. {nearest_choices(wanted, CORPORA)}")


def cleaned_examples(lines: Sequence[str], split: str) -> Iterator[Example]:
    """Yield the pairs, grouped by sentence. If the file marks no sentences, each pair is its own group."""
    has_breaks = not all(map(str.strip, lines))
    clean = functools.cache(_clean)
    sentence = f"{split}:sentence:0"
    for number, line in enumerate(lines, 1):
        if pair := clean(line):
            name = f"{split}:{number}"
            yield Example(name, sentence if has_breaks else name, pair[0], {MAIN: pair[1]})
        elif not line.strip():
            sentence = f"{split}:sentence:{number}"


def _clean(line: str) -> Pair | None:
    """Return the pair in lower case, with 0 for each unchanged digit. Return None for punctuation."""
    sides = line.rstrip().split("\t")[:2]
    if len(sides) < 2 or any(map(_is_punctuation, sides)):
        return None
    old, new = (nfc(nfc(side).lower()) for side in sides)
    return (_DIGIT.sub("0", old),) * 2 if old == new else (old, new)


def _is_punctuation(text: str) -> bool:
    return bool(text) and all(unicodedata.category(character).startswith("P") for character in text)
