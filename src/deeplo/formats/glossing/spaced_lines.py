"""Lining up the items of a morpheme or gloss line with the words above them.

The shared task writes one item for each word: `dog-PL`. Toolbox gives each morpheme a column: `dog   -PL`.
"""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from deeplo.core.examples import nfc
from deeplo.core.text import leipzig
from deeplo.formats.glossing.record import with_boundaries_of


class Item(NamedTuple):
    column: int
    text: str


def items_of(line: str) -> list[Item]:
    return [Item(found.start(), nfc(found[0])) for found in re.finditer(r"\S+", line)]


def by_word(words: Sequence[Item], items: Sequence[Item], has_columns: bool) -> list[list[Item]] | None:
    """The items of each word, or None if they do not line up."""
    if not items:
        return [[] for _ in words]
    single, joined = [[item] for item in items], _joined_at_boundaries(items)
    for groups in (joined, single) if has_columns else (single, joined):
        if len(groups) == len(words):
            return groups
    is_word = [not leipzig.is_punctuation(word.text) for word in words]
    if len(joined) == sum(is_word) and not any(_is_sign(text_of(group)) for group in joined):
        remaining = iter(joined)
        return [next(remaining) if takes else [word] for word, takes in zip(words, is_word, strict=True)]
    return _by_column(words, items) if has_columns else None


def under_morphemes(morphemes: Sequence[Sequence[Item]], glosses: Sequence[Item]) -> list[list[Item]] | None:
    """The glosses of each word, if every one starts under a morpheme. A gap in a word's glosses is marked unknown."""
    by_column = {item.column: item for item in glosses}
    if not by_column.keys() <= {item.column for word in morphemes for item in word}:
        return None
    return [
        [by_column.get(column, Item(column, with_boundaries_of(form, leipzig.UNKNOWN))) for column, form in word]
        if any(column in by_column for column, _ in word)
        else []
        for word in morphemes
    ]


def _is_sign(text: str) -> bool:
    return leipzig.is_punctuation(text) and leipzig.is_known(text)


def _joined_at_boundaries(items: Sequence[Item]) -> list[list[Item]]:
    groups = [[items[0]]]
    for before, item in itertools.pairwise(items):
        if before.text.endswith(("-", "=", "~")) or item.text.startswith(("-", "=", "~")):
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


def in_columns(anchors: Sequence[int], lines: Sequence[Sequence[str]]) -> list[str]:
    """Lay out lines of equally many cells. A cell starts at its anchor, or further right if any line needs the room."""
    written = [""] * len(lines)
    for anchor, cells in zip(anchors, zip(*lines, strict=True), strict=True):
        start = max(anchor, *(len(line) + bool(line) for line in written))
        written = [line.ljust(start) + cell for line, cell in zip(written, cells, strict=True)]
    return [line.rstrip() for line in written]
