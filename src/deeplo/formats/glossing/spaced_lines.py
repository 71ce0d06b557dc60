"""Lining up the items of a morpheme or gloss line with the words above them.

The shared task writes one item for each word: `dog-PL`. Toolbox gives each morpheme a column: `dog   -PL`.
"""

import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from deeplo.core.examples import nfc
from deeplo.core.text import leipzig
from deeplo.formats.glossing.infixes import inside_stem
from deeplo.formats.glossing.record import with_boundaries_of


class Item(NamedTuple):
    column: int
    text: str


Width = Callable[[str], int]
"""How many columns a text takes."""


def in_bytes(text: str) -> int:
    """Toolbox pads its columns to equally many bytes of UTF-8, so they look ragged in a text editor."""
    return len(text.encode())


def items_of(line: str, width: Width = len) -> list[Item]:
    items, column = [], 0
    for space, text in re.findall(r"(\s*)(\S+)", line.rstrip()):
        items.append(Item(column + width(space), nfc(text)))
        column += width(space + text)
    return items


def shared_columns(blocks: Iterable[Iterable[str]], width: Width) -> int:
    """How often an item starts in the same column as one in the line above it."""
    return sum(
        len(above & below)
        for lines in blocks
        for above, below in itertools.pairwise({item.column for item in items_of(line, width)} for line in lines)
    )


def by_word(words: Sequence[Item], items: Sequence[Item], has_columns: bool) -> list[list[Item]] | None:
    """The items of each word, or None if they do not line up."""
    if not items:
        return [[] for _ in words]
    single, joined = [[item] for item in items], _joined_at_boundaries(items)
    for groups in (joined, single) if has_columns else (single, joined):
        if len(groups) == len(words):
            return groups
    has_clitic_words = any(word.text.strip("=") not in ("", word.text) for word in words)
    if has_clitic_words and len(apart := _joined_at_boundaries(items, "-~")) == len(words):
        return apart
    is_word = [not leipzig.is_punctuation(word.text) for word in words]
    if len(joined) == sum(is_word) and not any(_is_sign(text_of(group)) for group in joined):
        remaining = iter(joined)
        return [next(remaining) if takes else [word] for word, takes in zip(words, is_word, strict=True)]
    return _by_column(words, items) if has_columns else None


def under_morphemes(morphemes: Sequence[Sequence[Item]], glosses: Sequence[Item]) -> list[list[Item]] | None:
    """The glosses of each word, if every one starts under a morpheme. A gap in a word's glosses is marked unknown."""
    forms = dict(item for word in morphemes for item in word)
    if not all(column in forms and _suits(forms[column], gloss) for column, gloss in glosses):
        return None
    by_column = {item.column: item for item in glosses}
    return [
        [by_column.get(column, Item(column, with_boundaries_of(form, leipzig.UNKNOWN))) for column, form in word]
        if any(column in by_column for column, _ in word)
        else []
        for word in morphemes
    ]


def _suits(form: str, gloss: str) -> bool:
    """A prefix's gloss under a suffix, or the reverse, has slipped there from another morpheme."""
    own, other = ((text[0] in "-=~", text[-1] in "-=~") for text in (form, gloss))
    return {own, other} != {(True, False), (False, True)}


def _is_sign(text: str) -> bool:
    return leipzig.is_punctuation(text) and leipzig.is_known(text)


def _joined_at_boundaries(items: Sequence[Item], symbols: str = "-=~") -> list[list[Item]]:
    groups = [[items[0]]]
    for before, item in itertools.pairwise(items):
        if before.text[-1] in symbols or item.text[0] in symbols:
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups


def _by_column(words: Sequence[Item], items: Sequence[Item]) -> list[list[Item]] | None:
    """This finds compounds without a hyphen, and words without a gloss. Each word's first item must start under it."""
    ends = [*(word.column for word in words[1:]), items[-1].column + 1]
    groups = [
        [item for item in items if word.column <= item.column < end] for word, end in zip(words, ends, strict=True)
    ]
    is_under = all(not group or group[0].column == word.column for word, group in zip(words, groups, strict=True))
    overflows = any(
        item.column + len(item.text) >= end for group, end in zip(groups, ends[:-1], strict=False) for item in group
    )
    # With both, the line was more probably never aligned.
    has_gap_and_compound = not all(groups) and any(len(_joined_at_boundaries(group)) > 1 for group in groups if group)
    fits = is_under and not overflows and sum(map(len, groups)) == len(items)
    return groups if fits and not has_gap_and_compound else None


def text_of(group: Sequence[Item], separator: str = "-") -> str:
    """One word's items as one. `separator` goes between two that have no boundary symbol."""
    text = ""
    for _, item in group:
        after, before = text.endswith(("-", "=", "~")), item.startswith(("-", "=", "~"))
        text += item[1:] if after and before else item if after or before or not text else separator + item
    return text


def analysis_of(word: str, forms: Sequence[str], glosses: Sequence[str]) -> tuple[str, str]:
    """The morphemes and the gloss of a word, from items that stand side by side.

    Glosses are those of the morphemes if they are as many, and otherwise one gloss of several words. One that has
    no boundary symbol takes that of its morpheme.
    """
    forms, glosses = inside_stem(word, forms, glosses)
    if is_paired := len(forms) == len(glosses) > 1:
        pairs = zip(forms, glosses, strict=True)
        glosses = [with_boundaries_of(form, own) if own == own.strip("-=~") else own for form, own in pairs]
    morphemes, gloss = ([Item(0, text) for text in texts] for texts in (forms, glosses))
    return text_of(morphemes), text_of(gloss, "-" if is_paired else ".")


def in_columns(anchors: Sequence[int], lines: Sequence[Sequence[str]], width: Width = len) -> list[str]:
    """Lay out lines of equally many cells. A cell starts at its anchor, or further right if any line needs the room."""
    written = [""] * len(lines)
    for anchor, cells in zip(anchors, zip(*lines, strict=True), strict=True):
        start = max(anchor, *(width(line) + bool(line) for line in written))
        written = [line + " " * (start - width(line)) + cell for line, cell in zip(written, cells, strict=True)]
    return [line.rstrip() for line in written]
