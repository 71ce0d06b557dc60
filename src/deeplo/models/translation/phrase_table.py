"""Phrases that translate each other, and their scores (Koehn, Och and Marcu 2003)."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from deeplo.models.translation.word_alignment import Links, Sentence

FEATURES = ("direct", "inverse", "direct lexical", "inverse lexical", "rarity", "phrases", "words", "copied")

PhraseCounts = tuple[int, float, float]
"""A count, and the lexical score in both directions."""

_NULL = ""


class Phrase(NamedTuple):
    """A translation of some words, with a value for each of `FEATURES`."""

    words: tuple[str, ...]
    features: tuple[float, ...]


def consistent_spans(links: Links, sources: int, targets: int, longest: int) -> Iterator[tuple[int, int, int, int]]:
    """Yield each pair of spans that is consistent with the links, as (source start, end, target start, end)."""
    of_source: list[list[int]] = [[] for _ in range(sources)]
    of_target = [0] * (targets + 1)
    for i, j in links:
        of_source[i].append(j)
        of_target[j] += 1
    links_before = [0, *accumulate(of_target)]
    for start in range(sources):
        first, last, inside = targets, 0, 0
        for end, linked in enumerate(of_source[start : start + longest], start + 1):
            for j in linked:
                first, last, inside = min(first, j), max(last, j + 1), inside + 1
            if not inside or inside != links_before[last] - links_before[first]:
                continue
            for left in range(first, max(last - longest, 0) - 1, -1):
                if left < first and of_target[left]:
                    break
                for right in range(last, min(left + longest, targets) + 1):
                    yield start, end, left, right
                    if of_target[right]:
                        break


class PhraseTable:
    """A table of translations. `entries` is indexed by source phrase, and then by target phrase."""

    def __init__(self, entries: dict[str, dict[str, PhraseCounts]]) -> None:
        self.entries = entries
        self._target_counts: Counter[str] = Counter()
        for translations in entries.values():
            for target, entry in translations.items():
                self._target_counts[target] = self._target_counts.get(target, 0) + entry[0]

    @classmethod
    def extract(
        cls, sources: Sequence[Sentence], targets: Sequence[Sentence], links: Sequence[Links], longest: int
    ) -> "PhraseTable":
        """Extract phrase pairs. A pair that occurs with several alignments gets the best of their lexical scores.

        A word that is never a phrase by itself gets the words that it is linked to, where Moses would leave it unknown.
        """
        direct = _lexical_sums(sources, targets, links)
        inverse = _lexical_sums(targets, sources, [{(j, i) for i, j in each} for each in links])
        entries: defaultdict[str, dict[str, PhraseCounts]] = defaultdict(dict)
        single: defaultdict[str, dict[str, PhraseCounts]] = defaultdict(dict)
        for source, target, linked, there, back in zip(sources, targets, links, direct, inverse, strict=True):
            for start, end, left, right in consistent_spans(linked, len(source), len(target), longest):
                scores = there[right] - there[left], back[end] - back[start]
                _count(entries[" ".join(source[start:end])], " ".join(target[left:right]), *scores)
            for i, j in sorted(linked):
                if source[i] not in entries:
                    _count(single[source[i]], target[j], there[j + 1] - there[j], back[i + 1] - back[i])
        return cls({**single, **entries})

    def translations(self, words: Sentence) -> list[Phrase]:
        """Return the translations of a phrase. A single word that has none is copied."""
        found = self.entries.get(" ".join(words), {})
        if not found and len(words) == 1:
            return [Phrase(tuple(words), (0, 0, 0, 0, 0, 1, 1, 1))]
        total, phrases = sum(entry[0] for entry in found.values()), []
        for text, (count, *lexical) in found.items():
            target = tuple(text.split(" "))
            frequencies = math.log(count / total), math.log(count / self._target_counts[text])
            phrases.append(Phrase(target, (*frequencies, *lexical, 1 / count, 1, len(target), 0)))
        return phrases


def _count(translations: dict[str, PhraseCounts], target: str, direct: float, inverse: float) -> None:
    old = translations.get(target)
    translations[target] = (old[0] + 1, max(old[1], direct), max(old[2], inverse)) if old else (1, direct, inverse)


def _lexical_sums(given: Sequence[Sentence], emitted: Sequence[Sentence], links: Sequence[Links]) -> list[list[float]]:
    """Running sums over each emitted sentence of log mean w(word | each word that it is linked to, or null).

    No link leaves a phrase, so its lexical score is a difference of two such sums.
    """
    linked: list[list[tuple[str, list[str]]]] = []
    for one, other, pairs in zip(given, emitted, links, strict=True):
        partners: list[list[str]] = [[] for _ in other]
        for i, j in sorted(pairs):
            partners[j].append(one[i])
        linked.append([(word, own or [_NULL]) for word, own in zip(other, partners, strict=True)])
    counts = Counter((partner, word) for each in linked for word, own in each for partner in own)
    totals = Counter(partner for each in linked for _, own in each for partner in own)
    return [
        [0.0, *accumulate(math.log(sum([counts[p, word] / totals[p] for p in own]) / len(own)) for word, own in each)]
        for each in linked
    ]
