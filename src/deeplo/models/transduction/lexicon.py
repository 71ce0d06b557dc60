"""A lexicon of correctly spelt words."""

import heapq
import math
import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence

from deeplo.formats.sentences.running_text import split_words
from deeplo.models.language.kneser_ney import KneserNey

_ORDER = 6
_WORDS_TO_LEARN_FROM = 50_000


def count_words(lines: Sequence[str]) -> Counter[str]:
    """Count the words of running text or a word list. A list may give each word's count beside it."""
    rows = [line.replace(",", " ").replace(";", " ").split() for line in lines]
    pairs = [row if row[1].isdecimal() else row[::-1] for row in rows if len(row) == 2]
    counted = [(word, count) for word, count in pairs if count.isdecimal() and len(count) < 19]
    counts: Counter[str] = Counter()
    if 2 * len(counted) > len(rows):
        for word, count in counted:
            counts[word] += max(int(count), 1)
    else:
        counts.update(word for line in lines for word in split_words(line, "punctuation"))
    return Counter({word: count for word, count in counts.items() if any(map(str.isalpha, word))})


class Lexicon:
    """Words with their counts, and a character n-gram model of how the commonest of them are spelt."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        self.counts = counts
        self._sorted = sorted(counts)
        self._rarest = min(counts.values(), default=1)
        self.spelling = KneserNey.train(self._commonest(), _ORDER)

    def _commonest(self) -> list[str]:
        """Return the commonest words. Ties are broken by checksum, so that the whole alphabet is represented."""
        return heapq.nsmallest(
            _WORDS_TO_LEARN_FROM, self.counts, key=lambda word: (-self.counts[word], zlib.crc32(word.encode()))
        )

    def has_prefix(self, start: str) -> bool:
        position = bisect_left(self._sorted, start)
        return position < len(self._sorted) and self._sorted[position].startswith(start)

    def evidence(self, word: str) -> tuple[float, float, float]:
        """Return a word's spelling log-probability, whether it is listed, and its log relative count."""
        if not self.counts:
            return 0.0, 0.0, 0.0
        count = self.counts.get(word, 0)
        return self.spelling.log_probability(word), float(count > 0), math.log(max(count / self._rarest, 1))
