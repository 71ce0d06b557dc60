"""An index that finds the texts within a few word edits of each other, without comparing all pairs."""

import sys
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

MOST_CHANGED_SHARE = 0.25
"""Two texts are near if they differ by edits of at most this share of the longer one's words."""
FEWEST_WORDS = 5  # in the longer text

# These two bound the work for each text. They matter only where all of a text's bigrams are common.
_MOST_BIGRAMS = 8
_MOST_CANDIDATES_FOR_A_BIGRAM = 8

_BIGRAMS_AT_A_TIME = 1 << 15  # so that the temporary arrays stay in the processor's cache
_LOW_HALF = (1 << 32) - 1
_UNKNOWN = "\x00"
_BOUNDARY = "\x01"
Numbers = NDArray[np.int64]


class EditIndex:
    """Prefix filtering over word bigrams, followed by the Levenshtein distance over words.

    An edit spoils at most two bigrams, so a text of n words shares one of its n // 2 + 1 rarest bigrams with every
    text that is near it. Each word is coded as one character, so that a text is a short string.
    """

    def __init__(self, texts: Iterable[Sequence[str]]) -> None:
        self._codes: dict[str, str] = {}
        self._texts = ["".join([self._codes.get(word) or self._new_code(word) for word in words]) for words in texts]
        owners, bigrams = _bigrams(self._texts)
        self._distinct, places, frequencies = np.unique(bigrams, return_inverse=True, return_counts=True)
        self._numbers = np.empty_like(frequencies)  # a rarer bigram has a lower number
        self._numbers[_stable_order(frequencies)] = np.arange(len(frequencies))
        self._own = _rarest(owners, self._numbers[places])
        order = _stable_order(self._own[1])
        self._owners = self._own[0][order]
        self._places = np.empty_like(order)
        self._places[order] = np.arange(len(order))
        self._starts = np.concatenate([[0], np.cumsum(np.bincount(self._own[1], minlength=len(self._distinct)))])

    def _new_code(self, word: str) -> str:
        self._codes[word] = chr(2 + len(self._codes) % (sys.maxunicode - 1))
        return self._codes[word]

    def pairs(self) -> list[tuple[int, int]]:
        """List the positions of indexed texts that are near each other. A text is compared with those before it."""
        return self._near(self._texts, *self._own, ends=self._places)

    def nearest(self, texts: Iterable[Sequence[str]]) -> dict[int, int]:
        """Map the position of each given text to that of the nearest indexed text, if any is near."""
        coded = ["".join([self._codes.get(word, _UNKNOWN) for word in words]) for words in texts]
        if not coded or not self._texts:
            return {}
        owners, bigrams = _bigrams(coded)
        places = np.searchsorted(self._distinct, bigrams).clip(max=len(self._distinct) - 1)
        owners, which = _rarest(owners, np.where(self._distinct[places] == bigrams, self._numbers[places], -1))
        owners, which = owners[which >= 0], which[which >= 0]
        return dict(reversed(self._near(coded, owners, which, ends=self._starts[which + 1])))

    def _near(self, texts: Sequence[str], owners: Numbers, which: Numbers, ends: Numbers) -> list[tuple[int, int]]:
        """List near (text, indexed text) pairs, nearest first. A bigram's candidates stop at its place in `ends`."""
        counts = np.minimum(ends - self._starts[which], _MOST_CANDIDATES_FOR_A_BIGRAM)
        rows = np.flatnonzero(counts)
        rows = rows[_ranks(owners[rows]) < _MOST_BIGRAMS]
        rows = np.repeat(rows, counts[rows])
        candidates = np.sort(owners[rows] * len(self._texts) + self._owners[ends[rows] - 1 - _ranks(rows)])
        first, second = np.divmod(candidates[np.diff(candidates, prepend=-1) > 0], max(len(self._texts), 1))
        lengths = _lengths(texts)[first], _lengths(self._texts)[second]
        longer = np.maximum(*lengths)
        may_be_near = (longer >= FEWEST_WORDS) & (abs(lengths[0] - lengths[1]) <= MOST_CHANGED_SHARE * longer)
        first, second = first[may_be_near], second[may_be_near]
        sides = [texts[n] for n in first.tolist()], [self._texts[n] for n in second.tolist()]
        distances = cpdist(*sides, scorer=Levenshtein.normalized_distance, score_cutoff=MOST_CHANGED_SHARE).ravel()
        near = np.flatnonzero(distances <= MOST_CHANGED_SHARE)
        near = near[np.argsort(distances[near], kind="stable")]
        return list(zip(first[near].tolist(), second[near].tolist(), strict=True))


def _lengths(texts: Sequence[str]) -> Numbers:
    return np.fromiter(map(len, texts), np.int64, len(texts))


def _bigrams(texts: Sequence[str]) -> tuple[Numbers, Numbers]:
    """Return each bigram's text position and code. A text of n words has n + 1 bigrams, counting its boundaries."""
    joined = _BOUNDARY.join(["", *texts, ""]).encode("utf-32-le", "surrogatepass")
    words = np.frombuffer(joined, "<u4").astype(np.int64)
    return np.repeat(np.arange(len(texts)), _lengths(texts) + 1), words[:-1] << 32 | words[1:]


def _stable_order(values: Numbers) -> Numbers:
    """Sorting each value together with its position is several times as fast as a stable `argsort`."""
    return np.sort(values << 32 | np.arange(len(values))) & _LOW_HALF


def _rarest(owners: Numbers, which: Numbers) -> tuple[Numbers, Numbers]:
    """Keep the rarer half of each text's bigrams, the rarest first. An unknown bigram has the number -1."""
    cuts, parts = np.searchsorted(owners, owners[_BIGRAMS_AT_A_TIME::_BIGRAMS_AT_A_TIME]), []
    for own, numbers in zip(np.split(owners, cuts), np.split(which, cuts), strict=True):
        rarest_first = (np.sort(own << 32 | (numbers + 1)) & _LOW_HALF) - 1
        kept = _ranks(own) <= _ranks(own[::-1])[::-1]
        parts.append((own[kept], rarest_first[kept]))
    return np.concatenate([own for own, _ in parts]), np.concatenate([numbers for _, numbers in parts])


def _ranks(values: Numbers) -> Numbers:
    """Count, for each of these grouped values, the equal ones before it."""
    places = np.arange(len(values))
    return places - np.maximum.accumulate(np.where(np.diff(values, prepend=-1) != 0, places, 0))
