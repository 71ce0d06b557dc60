"""Which marks belong to the words of a list of pairs, so that running text can be split into such words.

The segmenter does not suit a word list. Such a list rarely has punctuation that stands alone, so one stray comma
in it would be enough to make every comma a letter.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from deeplo.core.segmentation.units import fold

_SHARE_OF_WORDS = 0.02
_MIN_WORDS = 2
_OPENING = '([{"“„«¿¡'
_CLOSING = '.,;:!?)]}"”“»…'
_MOST_CLOSING = 4


@dataclass(frozen=True)
class WordMarks:
    """`letters` are marks that many words have, as in `ka:`. `words` are those with other marks, such as `etc.`."""

    letters: str = ""
    words: frozenset[str] = frozenset()

    @classmethod
    def learn(cls, words: Iterable[str]) -> Self:
        distinct = {fold(word) for word in words if word.strip(_OPENING + _CLOSING)}
        marks = {word: {mark for mark in word if unicodedata.category(mark)[0] in "PS"} for word in distinct}
        counts = Counter(mark for word, own in marks.items() if any(map(str.isalpha, word)) for mark in own)
        needed = max(_MIN_WORDS, _SHARE_OF_WORDS * len(distinct))
        # Many abbreviations do not make a letter of the full stop that ends a sentence.
        letters = {mark for mark, count in counts.items() if count >= needed} - {"."}
        # A word that is also listed without its closing mark, as `wife,` may be, has that mark by accident.
        stray = {word for word in distinct if word[-1] in _CLOSING and word.rstrip(_CLOSING) in distinct}
        whole = (word for word, own in marks.items() if own - letters and word not in stray)
        return cls("".join(sorted(letters)), frozenset(whole))

    def known_word(self, piece: str) -> str | None:
        """Return the word of `words` that the text between two spaces holds, apart from punctuation round it."""
        piece = piece.lstrip(_OPENING)
        shortest = max(len(piece.rstrip(_CLOSING)), len(piece) - _MOST_CLOSING, 1)
        return next(
            (piece[:end] for end in range(len(piece), shortest - 1, -1) if fold(piece[:end]) in self.words), None
        )
