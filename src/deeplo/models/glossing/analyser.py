"""The candidate analyses of a word, out of context: those it has had, and the best paths through known morphs."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import accumulate
from operator import itemgetter

from deeplo.core.text import leipzig
from deeplo.models.glossing.alignment import LONGEST_WORD
from deeplo.models.glossing.analysis import Analysis, Infix, Morph, spellings_of
from deeplo.models.glossing.morphotactics import EDGE, NEW_STEM, Morphotactics

BEAM = 12
NEW_STEM_BEAM = 4
"""Paths through an unseen stem have a beam of their own, so that neither kind crowds out the other."""
MARGIN = 9.0
"""A path whose log probability is this far below the best is dropped."""

Path = tuple[float, tuple[Morph, ...]]
Seen = Mapping[tuple[str, Analysis], int]
"""How often each word had each analysis. A word is its spelling, or its morphemes in lower case if they are given."""


class Analyser:
    def __init__(self, seen: Seen, listed: Sequence[Morph], is_segmented: bool) -> None:
        self.is_segmented = is_segmented
        self.listed = frozenset(listed)
        self.words: dict[str, Counter[str]] = defaultdict(Counter)
        """The counts of each word's glosses."""
        self.morphs: dict[str, dict[Morph, int]] = defaultdict(dict)
        """The counts of the morphs that have each spelling."""
        self._analyses: dict[str, list[Analysis]] = defaultdict(list)
        self._infixes: Counter[Infix] = Counter()
        for (word, analysis), count in sorted(seen.items(), key=lambda item: -item[1]):
            self.words[word][analysis.gloss] += count
            self._analyses[word].append(analysis)
            for morph in analysis.morphs:
                self.morphs[morph.spelling][morph] = self.morphs[morph.spelling].get(morph, 0) + count
            if analysis.infix:
                self._infixes[analysis.infix._replace(host=0, offset=0)] += 1
        for morph in listed:
            self.morphs[morph.spelling].setdefault(morph, 0)
        distinct = [analysis for _, analysis in seen]
        self.model = Morphotactics(distinct, listed)
        self._size = len(distinct) + 1
        self._boundaries = Counter(
            (side, morph.gloss, boundary)
            for analysis in distinct
            for position, boundary in enumerate(analysis.boundaries)
            for side, morph in enumerate(analysis.morphs[position : position + 2])
        )
        self._symbols = Counter(boundary for analysis in distinct for boundary in analysis.boundaries) or Counter("-")
        self._cache: dict[str, list[tuple[float, Analysis]]] = {}

    def analyses(self, word: str) -> list[tuple[float, Analysis]]:
        """Analyses with distinct glosses and their log probabilities, the best first. A new stem's gloss is unknown."""
        if word not in self._cache:
            found = sorted(self._search(word), key=itemgetter(0), reverse=True)
            found = [each for each in found if each[0] > found[0][0] - MARGIN]
            for analysis in self._analyses.get(word.lower(), ()):
                found.append((self.model.log_path(analysis.morphs), analysis))
            best: dict[object, tuple[float, Analysis]] = {}
            for score, analysis in sorted(found, key=itemgetter(0), reverse=True):
                new = tuple(morph.spelling for morph in analysis.morphs if morph.gloss == leipzig.UNKNOWN)
                best.setdefault((analysis.gloss, new), (score, analysis))
            self._cache[word] = list(best.values()) or [(0.0, Analysis((_new_stem(word),), ()))]
        return self._cache[word]

    def _search(self, word: str) -> Iterator[tuple[float, Analysis]]:
        if leipzig.is_punctuation(word) or len(word) > LONGEST_WORD * (1 + self.is_segmented):
            return
        if self.is_segmented:
            yield from self._gloss(word)
            return
        is_new = word not in self.words
        for score, morphs in self._segment(word, is_new):
            yield score, Analysis(morphs, self._boundaries_of(morphs))
        for infix, count in self._infixes.items():
            if (offset := word.find(infix.form.lower(), 1)) > 0:
                for score, morphs in self._segment(word[:offset] + word[offset + len(infix.form) :], is_new):
                    starts = [0, *accumulate(len(morph.spelling) for morph in morphs)]
                    host = max(number for number, start in enumerate(starts) if start < offset)
                    placed = infix._replace(host=host, offset=offset - starts[host])
                    yield score + math.log(count / self._size), Analysis(morphs, self._boundaries_of(morphs), placed)

    def _gloss(self, morphemes: str) -> Iterator[tuple[float, Analysis]]:
        """The best glosses for given morphemes."""
        forms = leipzig.split(morphemes, "-=")
        if not all(form.lower() in self.morphs for form in forms.items if "~" in form):
            forms = leipzig.split(morphemes)
        items, infixes = list(forms.items), list[Infix | None]([None])
        for host, form in enumerate(items):
            if (inner := leipzig.INFIX.search(form)) and inner[0] != form and form.lower() not in self.morphs:
                known = [infix for infix in self._infixes if infix.form == inner[1]]
                options = known or [Infix(inner[1], leipzig.UNKNOWN, False)]
                infixes = [infix._replace(host=host, offset=inner.start()) for infix in options]
                items[host] = form.replace(inner[0], "", 1)
                break
        paths: list[Path] = [(0.0, (EDGE,))]
        for spelling, form in zip(spellings_of(forms._replace(items=tuple(items))), items, strict=True):
            known_morphs = self.morphs.get(spelling)
            extended = self._extend(paths, list(known_morphs)) if known_morphs else self._extend_new(paths, form)
            paths = nlargest(BEAM, extended, itemgetter(0))
        for score, morphs in self._extend(paths, [EDGE]):
            for infix in infixes:
                yield score, Analysis(morphs[1:-1], forms.boundaries, infix)

    def _segment(self, word: str, may_be_new: bool) -> list[Path]:
        """The best ways to spell the word with known morphs, and if it `may_be_new`, with one unseen stem."""
        silent = list(self.morphs.get("", ()))
        finished: list[Path] = []
        charts: list[list[list[Path]]] = [[[] for _ in range(len(word) + 1)] for _ in range(1 + may_be_new)]
        charts[0][0].append((0.0, (EDGE,)))
        for has_new, chart in enumerate(charts):
            width = NEW_STEM_BEAM if has_new else BEAM
            for start, arrived in enumerate(chart):
                paths = _pruned(arrived, width)
                paths = _pruned(paths + self._extend(paths[:NEW_STEM_BEAM], silent), width + 2)
                for end in range(start + 1, len(word) + 1 if paths else 0):
                    if known := self.morphs.get(word[start:end]):
                        chart[end] += self._extend(paths, list(known))
                    if may_be_new and not has_new:
                        charts[1][end] += self._extend_new(paths[:2], word[start:end])
            finished += nlargest(width, self._extend(paths, [EDGE]), itemgetter(0))
        return [(score, morphs[1:-1]) for score, morphs in finished]

    def _extend(self, paths: Sequence[Path], morphs: Sequence[Morph]) -> list[Path]:
        step = self.model.log_probability
        return [(score + step(path[-1], morph), (*path, morph)) for score, path in paths for morph in morphs]

    def _extend_new(self, paths: Sequence[Path], form: str) -> list[Path]:
        morph, step = _new_stem(form), self.model.log_probability
        spelt = self.model.log_spelling(morph.spelling)
        return [(score + step(path[-1], NEW_STEM) + spelt, (*path, morph)) for score, path in paths]

    def _boundaries_of(self, morphs: Sequence[Morph]) -> tuple[str, ...]:
        """The likeliest symbol between each two morphs, by naive Bayes from the glosses on its two sides."""

        def between(left: Morph, right: Morph) -> str:
            def weight(symbol: str) -> float:
                prior = self._symbols[symbol] / self._symbols.total()
                after, before = self._boundaries[0, left.gloss, symbol], self._boundaries[1, right.gloss, symbol]
                return (after + prior) * (before + prior) / prior

            return max(self._symbols, key=weight)

        return tuple(map(between, morphs, morphs[1:]))


def _new_stem(form: str) -> Morph:
    return Morph(form.lower(), form, leipzig.UNKNOWN)


def _pruned(paths: list[Path], width: int) -> list[Path]:
    best = sorted(paths, key=itemgetter(0), reverse=True)[:width]
    return [path for path in best if path[0] > best[0][0] - MARGIN - 3]
