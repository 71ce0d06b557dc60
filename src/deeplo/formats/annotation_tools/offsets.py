"""Tools count characters in different ways. This turns their offsets into Python's."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import regex

from deeplo.core.errors import InputError, quoted
from deeplo.formats.annotation_tools.annotated_text import CharacterSpan

_LAST_16_BIT = "\uffff"
_IGNORED_IN_QUOTES = re.compile(r"\s|\\+[nr]|\\")  # Label Studio quotes a line break as a backslash and an n


class RawSpan(NamedTuple):
    """A span as the file gives it. `quote` is the tool's copy of the marked text, and `line` is for messages."""

    start: int
    end: int
    label: str
    line: int
    quote: str | None = None
    continues: bool = False  # whether this is a later part of a discontinuous span


class Counting(Enum):
    """What an offset counts. JavaScript and Java count UTF-16 units, of which an emoji has two."""

    CODE_POINTS = "code points"
    UTF16 = "UTF-16 units"
    CODE_POINTS_LF = "code points, with CRLF as one"
    UTF16_LF = "UTF-16 units, with CRLF as one"
    GRAPHEMES = "grapheme clusters"

    def positions(self, text: str) -> Sequence[int | None]:
        """Map each of the tool's offsets to Python's. It is None in the middle of a character."""
        if self is Counting.CODE_POINTS or (text.isascii() and "\r" not in text):
            return range(len(text) + 1)
        if self is Counting.GRAPHEMES:
            return [0, *(cluster.end() for cluster in regex.finditer(r"\X", text))]
        if "\r" not in text and max(text) <= _LAST_16_BIT:
            return range(len(text) + 1)
        is_utf16 = self in (Counting.UTF16, Counting.UTF16_LF)
        joins_crlf = self in (Counting.CODE_POINTS_LF, Counting.UTF16_LF)
        positions: list[int | None] = [0]
        for end, character in enumerate(text, 1):
            if is_utf16 and character > _LAST_16_BIT:
                positions.append(None)
            if not (joins_crlf and text.startswith("\r\n", end - 1)):
                positions.append(end)
        return positions


def utf16_length(text: str) -> int:
    return len(text) + sum(character > _LAST_16_BIT for character in text)


def counting_of(texts: Sequence[tuple[str, Sequence[RawSpan]]], usual: Counting) -> Counting:
    """Choose the tool's usual way to count, unless another fits the file's spans far better.

    A quote shows the right place for certain. Without quotes, the evidence is that spans start and end with words.
    """
    doubtful = [
        (text, spans)
        for text, spans in texts
        if spans and any(len(c.positions(text)) != len(text) + 1 for c in Counting)
    ]
    misfits = {counting: sum(_misfits(text, spans, counting) for text, spans in doubtful) for counting in Counting}
    best = min(misfits, key=misfits.__getitem__)
    return best if 2 * misfits[best] < misfits[usual] else usual


def _misfits(text: str, spans: Sequence[RawSpan], counting: Counting) -> int:
    """Count the span edges that are impossible, inside a word, or on the wrong side of a space."""
    positions = counting.positions(text)
    count = 0
    for raw in spans:
        if (span := _placed(raw, text, positions)) is None:
            count += 2
        elif raw.quote is None:
            count += _is_in_word(text, span.start) or text[span.start : span.start + 1].isspace()
            count += _is_in_word(text, span.end) or text[span.end - 1 : span.end].isspace()
    return count


def _is_in_word(text: str, position: int) -> bool:
    """Whether the position is inside a word. In Chinese and Japanese, a word may end between any two letters."""
    if not 0 < position < len(text):
        return False
    before, after = text[position - 1], text[position]
    kinds = unicodedata.category(before)[0] + unicodedata.category(after)[0]
    is_wide = "W" in (unicodedata.east_asian_width(before), unicodedata.east_asian_width(after))
    return kinds[1] == "M" or (set(kinds) <= set("LMN") and not is_wide)


def _placed(raw: RawSpan, text: str, positions: Sequence[int | None]) -> CharacterSpan | None:
    if not 0 <= raw.start <= raw.end < len(positions):
        return None
    start, end = positions[raw.start], positions[raw.end]
    if start is None or end is None:
        return None
    if raw.quote is not None and _IGNORED_IN_QUOTES.sub("", raw.quote) != _IGNORED_IN_QUOTES.sub("", text[start:end]):
        return None
    return CharacterSpan(start, end, raw.label)


def placed(spans: Sequence[RawSpan], text: str, counting: Counting, path: Path) -> list[CharacterSpan]:
    """Convert spans to Python's offsets. A span that quotes its text may be counted in any way that fits it."""
    positions = counting.positions(text) if spans else ()
    found: list[CharacterSpan] = []
    for raw in spans:
        span = _placed(raw, text, positions)
        if span is None and raw.quote is not None:
            span = next(filter(None, (_placed(raw, text, other.positions(text)) for other in Counting)), None)
        if span is None:
            raise InputError(_misplaced(raw, text), path, raw.line)
        # brat stores a span that crosses a line break as two parts.
        if raw.continues and found[-1].end <= span.start and not text[found[-1].end : span.start].strip():
            span = span._replace(start=found.pop().start)
        found.append(span)
    return found


def _misplaced(raw: RawSpan, text: str) -> str:
    if raw.quote is not None and 0 <= raw.start <= raw.end <= len(text):
        fault = f"should be {quoted(raw.quote)}, but the text has {quoted(text[raw.start : raw.end])} there"
    else:
        fault = f"does not fit the text {quoted(text)}, which has {len(text):,} characters"
    return (
        f"The span from {raw.start} to {raw.end} {fault}. If the text was edited after it was annotated, "
        "restore it or export it again; otherwise correct the offsets."
    )
