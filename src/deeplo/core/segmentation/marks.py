"""Finds the places between two spaces at which a token may end: wherever letters, digits and marks meet.

Each such place becomes a question with a default answer, which rules learnt from the training data can overturn.
"""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import regex

from deeplo.core.segmentation.decision_list import Question
from deeplo.core.segmentation.units import UNSPACED_LETTERS, fold

_TAIL = r"\p{M}\p{Cf}"
_LETTER = rf"[\p{{L}}--[{UNSPACED_LETTERS}]]"
_ADDRESS = r"[[!-~\p{L}\p{M}]--[<>\"" + UNSPACED_LETTERS + "]]"
_ATOM = regex.compile(
    rf"""(?P<address>(?:(?i:https?://|ftp://|www\.){_ADDRESS}*[{_ADDRESS}--[.,;:!?'()\[\]]]
            |[A-Za-z0-9][A-Za-z0-9_.+\-]{{0,63}}@[A-Za-z0-9\-]{{1,63}}(?:\.[A-Za-z0-9\-]{{1,63}})+)[{_TAIL}]*)
        |(?P<unspaced>[{UNSPACED_LETTERS}][{UNSPACED_LETTERS}{_TAIL}]*)
        |(?P<letters>[{_TAIL}]*{_LETTER}[{_LETTER}{_TAIL}]*(?:(?<=[nN])['’][tT](?![\p{{L}}\p{{M}}]))?)
        |(?P<digits>\p{{N}}[\p{{N}}{_TAIL}]*)
        |(?P<emoji>\p{{Regional_Indicator}}{{1,2}}|(?=\p{{Extended_Pictographic}})\X|^[:;]-?[()DP]$)
        |(?P<mark>(?:[()\[\]"]|(?P<first>.)(?P=first)*)[{_TAIL}]*)""",
    regex.V1 | regex.VERBOSE | regex.DOTALL,
)
_TITLE = regex.compile(r"[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{1,3}|Prof|Mme|Mlle|Sra|vs")
# Apostrophes are letters in many orthographies, hyphens mark clitics, and the others start hashtags and names.
_PART_OF_WORDS = frozenset("'‘-‐‑_#@")
_ALSO_INSIDE_WORDS = frozenset(".:/&·*?!׳״")
_INSIDE_NUMBERS = frozenset(",٫٬")
_WORDS = ("letters", "digits")
# If this many different training words keep their full stop, all words do. Fewer are taken to be abbreviations.
_WORDS_WITH_STOPS = 5


class Atom(NamedTuple):
    """A run of letters, of digits or of one mark, an address or an emoji. The `kind` of a mark is the mark itself."""

    start: int
    text: str
    kind: str


_EDGE = Atom(0, "", "edge")


def atoms(chunk: str) -> list[Atom]:
    return [
        Atom(match.start(), match[0], fold(match[0])[:2] if match.lastgroup == "mark" else match.lastgroup)
        for match in _ATOM.finditer(chunk)
    ]


def word_shape(word: str) -> str:
    """Classify the word before a full stop by how likely it is to be an abbreviation or an ordinal."""
    if word.isdigit():
        return "year" if len(word) > 2 else "number"
    if _TITLE.fullmatch(word):
        return "title"
    length = len(fold(word))
    if length == 1:
        return "initial" if word[0].isupper() else "letter"
    return "short" if length < 4 else "word"


def questions(parts: list[Atom]) -> Iterator[tuple[int, Question]]:
    """Yield each offset at which two atoms meet, with the question of whether to cut there."""
    padded = [_EDGE, *parts, _EDGE]
    for before, left, right, after in zip(padded, padded[1:], padded[2:], padded[3:], strict=False):
        if left.kind in _WORDS and right.kind == "." and after.kind not in _WORDS:
            question = _full_stop(before, left, after.kind in (",", ";", ":"))
        elif left.kind in _WORDS and _is_mark(right):
            question = _beside_word(left, right, after if after.kind in _WORDS else _EDGE, "before")
        elif _is_mark(left) and right.kind in _WORDS:
            question = _beside_word(before if before.kind in _WORDS else _EDGE, left, right, "after")
        else:
            question = _between(before, left, right, after)
        yield right.start, question


def _is_mark(atom: Atom) -> bool:
    return len(atom.kind) <= 2


def _may_be_letter(mark: str) -> bool:
    """Whether the mark is often part of a word. Symbols such as `=` and `^` serve as letters or to mark clitics."""
    return mark[0] in _PART_OF_WORDS or unicodedata.category(mark[0]) in ("Sm", "Sk", "Co", "Cn", "Mn", "Mc", "Cf")


def _full_stop(before: Atom, word: Atom, continues: bool) -> Question:
    """Ask about a full stop after a word. `continues` says that a comma or the like follows, as in `etc.,`."""
    shape = word_shape(word.text)
    if before.kind == "." and shape in ("initial", "letter", "short"):
        shape = "dotted"
    abbreviation = continues or shape in ("initial", "title", "dotted")
    name = f"{'.' * (before.kind == '.')}{fold(word.text)}"
    return Question(
        not abbreviation,
        (
            (f"stop {abbreviation}", 2 if abbreviation else _WORDS_WITH_STOPS),
            (f"stop {abbreviation} {shape}", 1 if abbreviation else 2 if shape == "number" else _WORDS_WITH_STOPS),
            (f"stop after {name}", 1),
            (f"stop after {name} {continues}", 1),
        ),
    )


def _beside_word(left: Atom, mark: Atom, right: Atom, side: str) -> Question:
    """Ask about a mark that touches a word. `side` says whether the cut would come before or after the mark."""
    kinds = (left.kind, right.kind)
    inside = "edge" not in kinds
    joined = _may_be_letter(mark.kind) and mark.kind != "--"
    joined |= inside and mark.kind in _ALSO_INSIDE_WORDS
    joined |= kinds == ("digits", "digits") and mark.kind in _INSIDE_NUMBERS
    # A colon or a question mark that is a letter in one part of a word is a letter in the other parts too.
    anywhere = "letters" in kinds and "digits" not in kinds and mark.kind[0] not in ".'-/&"
    place = f"{side} {left.kind} {mark.kind} {right.kind}"
    first, second = fold(left.text), fold(right.text)
    return Question(
        not joined,
        (
            (f"letter {mark.kind[0]}" if anywhere else "", 1),
            (place, 1),
            (f"{place} sizes {min(len(first), 3)} {min(len(second), 3)}", 3),
            (f"{place} right {second}" if right.kind == "letters" else "", 1),
            (f"{place} left {first}" if left.kind == "letters" else "", 1),
            (f"{place} both {first} {second}", 1),
        ),
    )


def _between(before: Atom, left: Atom, right: Atom, after: Atom) -> Question:
    joined = all(atom.kind in _WORDS or (_is_mark(atom) and _may_be_letter(atom.kind)) for atom in (left, right))
    joined |= left.kind == "." and right.kind == "-" and after.kind in _WORDS
    place = f"between {left.kind} {right.kind}"
    return Question(
        not joined,
        (
            (place, 2),
            (f"{place} in {before.kind} {after.kind}", 2),
            (f"{place} right {fold(right.text)}" if right.kind == "letters" else "", 1),
            (f"{place} both {fold(before.text + left.text)} {fold(right.text)}", 1),
        ),
    )
