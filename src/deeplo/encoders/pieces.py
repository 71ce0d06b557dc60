"""Splitting text into subword pieces, and long texts into windows that fit the encoder."""

import bisect
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from deeplo.core.errors import InputError
from deeplo.core.examples import Text
from deeplo.encoders.usage import Usage

NOBODY = -1
_POOLED_POSITIONS = {"cls": 0, "lasttoken": -1}


class Window(NamedTuple):
    """The ids of pieces, each with the index of the word that it belongs to, or `NOBODY` if it is only context."""

    pieces: list[int]
    owners: list[int]


class PieceSplitter:
    """Splits texts with a `tokenizers.Tokenizer`, into windows of `longest` pieces, special tokens included."""

    def __init__(self, tokenizer: Any, unknown: int, longest: int, usage: Usage) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # so that `<s>` in a text is read as text
        self.tokenizer = tokenizer
        self.unknown = unknown
        self.usage = usage
        marked = tokenizer.encode("a")
        inside = [position for position, is_mark in enumerate(marked.special_tokens_mask) if not is_mark]
        self.opening: list[int] = marked.ids[: inside[0]]
        self.closing: list[int] = marked.ids[inside[-1] + 1 :]
        self.room = longest - len(self.opening) - len(self.closing)

    def windows(self, text: Text) -> list[Window]:
        """Split a text so that each piece counts in exactly one window. A word without pieces gets the unknown one.

        A string is treated as one word, which includes the special tokens. With `cls` or `lasttoken` pooling, only that
        one position counts.
        """
        words = [text] if isinstance(text, str) else text
        prefix, *by_word = self._pieces(words)
        owned = [(piece, owner) for owner, pieces in enumerate(by_word) for piece in pieces or [self.unknown]]
        if (room := self.room - len(prefix)) < 1:
            raise InputError("model.prefix leaves the encoder no room for the text. Shorten it.", key="model.prefix")
        of_marks = 0 if isinstance(text, str) else NOBODY
        of_prefix = NOBODY if prefix and not self.usage.pools_prefix else of_marks
        windows = []
        for read, kept in overlapping(len(owned), room):
            pieces = [owned[position][0] for position in read]
            owners = [owned[position][1] if position in kept else NOBODY for position in read]
            owners = [of_prefix] * (len(self.opening) + len(prefix)) + owners + [of_marks] * len(self.closing)
            if isinstance(text, str) and self.usage.pooling in _POOLED_POSITIONS:
                owners = [NOBODY] * len(owners)
                owners[_POOLED_POSITIONS[self.usage.pooling]] = 0
            windows.append(Window([*self.opening, *prefix, *pieces, *self.closing], owners))
        return windows

    def unknown_letters(self, text: Text) -> tuple[int, int]:
        """Count the letters that fall into the unknown piece, and all letters.

        Pieces would be a poor measure, since one unknown piece may stand for a whole sentence.
        """
        whole = text if isinstance(text, str) else " ".join(text)
        whole = whole.lower() if self.usage.lower_case else whole
        encoded = self.tokenizer.encode(whole, add_special_tokens=False)
        spans = [span for piece, span in zip(encoded.ids, encoded.offsets, strict=True) if piece == self.unknown]
        return sum(sum(map(str.isalpha, whole[start:end])) for start, end in spans), sum(map(str.isalpha, whole))

    def _pieces(self, words: Sequence[str]) -> list[list[int]]:
        """Return the pieces of the prefix, then of each word. A word such as a zero-width space may have none."""
        prefix, *words = (each.lower() if self.usage.lower_case else each for each in (self.usage.prefix, *words))
        ends = list(accumulate((len(word) + 1 for word in words), initial=len(prefix)))
        ends[0] += bool(prefix)
        encoded = self.tokenizer.encode(prefix + " ".join(words), add_special_tokens=False)
        pieces: list[list[int]] = [[] for _ in ends]
        for piece, (_, end) in zip(encoded.ids, encoded.offsets, strict=True):
            pieces[bisect.bisect_right(ends, end)].append(piece)
        return pieces


def overlapping(length: int, room: int) -> list[tuple[range, range]]:
    """Return the ranges to read, each with the part to keep. An eighth of `room` at an inner edge is only context."""
    margin, kept_from = room // 8, 0
    ranges = []
    while kept_from < length:
        start = max(min(kept_from - margin, length - room), 0)
        end = min(start + room, length)
        kept_to = length if end == length else end - margin
        ranges.append((range(start, end), range(kept_from, kept_to)))
        kept_from = kept_to
    return ranges
