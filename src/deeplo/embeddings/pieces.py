"""From text to the subword pieces that an encoder reads, in windows that it can hold."""

import bisect
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from deeplo.data.examples import Text

NOBODY = -1


class Window(NamedTuple):
    """Pieces by number, each with the word whose vector it is part of. One that is only context has `NOBODY`."""

    pieces: list[int]
    owners: list[int]


class Splitter:
    """`tokenizer` is from the tokenizers library; `longest` counts the marks that it puts round a window."""

    def __init__(self, tokenizer: Any, unknown: int, longest: int) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # so that `<s>` in a text is read as text
        self.tokenizer = tokenizer
        self.unknown = unknown
        marked = tokenizer.encode("a")
        inside = [position for position, is_mark in enumerate(marked.special_tokens_mask) if not is_mark]
        self.opening: list[int] = marked.ids[: inside[0]]
        self.closing: list[int] = marked.ids[inside[-1] + 1 :]
        self.room = longest - len(self.opening) - len(self.closing)

    def windows(self, text: Text) -> list[Window]:
        """Every piece is owned in exactly one window. A string is one word, and owns the marks round it too."""
        words = [text] if isinstance(text, str) else text
        owned = [(piece, owner) for owner, pieces in enumerate(self._pieces(words)) for piece in pieces]
        of_marks = 0 if isinstance(text, str) else NOBODY
        windows = []
        for read, kept in overlapping(len(owned), self.room):
            pieces = [owned[position][0] for position in read]
            owners = [owned[position][1] if position in kept else NOBODY for position in read]
            before, after = [of_marks] * len(self.opening), [of_marks] * len(self.closing)
            windows.append(Window([*self.opening, *pieces, *self.closing], [*before, *owners, *after]))
        return windows

    def _pieces(self, words: Sequence[str]) -> list[list[int]]:
        """Of each word. One that the tokenizer drops, such as a zero-width space, becomes the unknown piece."""
        ends = list(accumulate(len(word) + 1 for word in words))
        encoded = self.tokenizer.encode(" ".join(words), add_special_tokens=False)
        pieces: list[list[int]] = [[] for _ in words]
        for piece, (_, end) in zip(encoded.ids, encoded.offsets, strict=True):
            pieces[bisect.bisect_right(ends, end)].append(piece)
        return [each or [self.unknown] for each in pieces]


def overlapping(length: int, room: int) -> list[tuple[range, range]]:
    """Ranges to read, each with the part to keep: all but an eighth of `room` at an edge where the text goes on."""
    margin, kept_from = room // 8, 0
    ranges = []
    while kept_from < length:
        start = max(min(kept_from - margin, length - room), 0)
        end = min(start + room, length)
        kept_to = length if end == length else end - margin
        ranges.append((range(start, end), range(kept_from, kept_to)))
        kept_from = kept_to
    return ranges
