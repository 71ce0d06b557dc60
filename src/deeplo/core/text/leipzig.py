"""Words and glosses as the Leipzig Glossing Rules write them.

`-` joins affixes, `=` clitics and `~` reduplicants, and `<…>` encloses an infix. A `.` stays inside one gloss.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import regex

from deeplo.core.errors import quoted

UNKNOWN = "???"
"""The gloss of a morpheme whose meaning is not known."""

INFIX = re.compile("<([^<>]+)>")

_UNKNOWN_MARK = re.compile(r"\?\?\?|\*\*\*")  # Toolbox and FLEx write three stars
_OUTER_PUNCTUATION = regex.compile(r"^[\p{P}--['’‘\-]]+|[\p{P}--['’‘\-]]+$", regex.V1)


class Parts(NamedTuple):
    """A word's morphemes or their glosses, and the boundary symbol between each two."""

    items: tuple[str, ...]
    boundaries: tuple[str, ...]


def split(word: str, symbols: str = "-=~") -> Parts:
    """Split at the boundary symbols. One that has nothing on one side, such as a dash, is no boundary."""
    pieces = re.split(f"(?<=[^{symbols}])([{symbols}])(?=.)", word)
    return Parts(tuple(pieces[::2]), tuple(pieces[1::2]))


def join(items: Sequence[str], boundaries: Sequence[str]) -> str:
    return "".join(item + boundary for item, boundary in zip(items, [*boundaries, ""], strict=True))


def paired(morphemes: str, gloss: str) -> tuple[Parts, Parts] | None:
    """A word's morphemes and a gloss for each, or None if their numbers differ.

    A reduplicant or clitic that has no gloss of its own stays with its host.
    """
    for symbols in ("-=~", "-=", "-"):
        forms, glosses = split(morphemes, symbols), split(gloss, symbols)
        if len(forms.items) == len(glosses.items):
            return forms, glosses
    return None


def unpaired(morphemes: str, gloss: str) -> str:
    """Say what is wrong with a word for which `paired` returned None."""
    return f"{quoted(morphemes)} and its gloss {quoted(gloss)} differ in their number of parts."


def is_known(gloss: str) -> bool:
    """Whether there is a gloss, and no part of it is marked as unknown."""
    return bool(gloss) and not _UNKNOWN_MARK.search(gloss)


def is_grammatical(gloss: str) -> bool:
    """Whether this is a category label such as `3SG.ERG`, and not a word of the glossing language."""
    return gloss.isupper()


def is_punctuation(word: str) -> bool:
    return not any(map(str.isalnum, word))


def bare(word: str) -> str:
    """The word without punctuation around it. Apostrophes stay, since many orthographies use them as letters."""
    return _OUTER_PUNCTUATION.sub("", word) or word


def one_gloss(text: str) -> str:
    """A dictionary's gloss as a single item of the gloss line: `spider monkey` becomes `spider.monkey`."""
    return re.sub(r"[\s=~-]+", ".", text.strip().strip("-=~"))
