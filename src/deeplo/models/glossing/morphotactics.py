"""Which morph follows which inside a word.

A bigram model with Witten-Bell interpolation: p(m | c) = (n(c, m) + t(c)·p(m | c′)) / (n(c) + t(c)), where t(c) counts
the distinct morphs seen after context c, and c′ is the next coarser context. From fine to coarse, the contexts are the
previous morph, its gloss, and its class with its last letter. Below them is p(class | previous class)·p(m | class).
A category label or a common gloss is a class of its own. All other glosses share the open class, which keeps some
probability for stems that were never seen, and spells those with a letter bigram model.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from deeplo.core.text import leipzig
from deeplo.models.glossing.analysis import Analysis, Morph

COMMON_GLOSS = 12
"""A gloss that is in this many distinct words has a class of its own."""

EDGE = Morph("", "", "")
"""Stands before a word's first morph and after its last."""

NEW_STEM = Morph("", "", leipzig.UNKNOWN)
OPEN_CLASS = leipzig.UNKNOWN


class WittenBell:
    """Counts of outcomes by context."""

    def __init__(self, events: Iterable[tuple[Hashable, Hashable]]) -> None:
        self._counts: dict[Hashable, dict[Hashable, int]] = defaultdict(dict)
        for (context, outcome), count in Counter(events).items():
            self._counts[context][outcome] = count
        self._totals = {context: sum(seen.values()) + len(seen) for context, seen in self._counts.items()}

    def probability(self, context: Hashable, outcome: Hashable, coarser: float) -> float:
        seen = self._counts.get(context)
        return (seen.get(outcome, 0) + len(seen) * coarser) / self._totals[context] if seen else coarser


class Morphotactics:
    def __init__(self, analyses: Sequence[Analysis], listed: Sequence[Morph]) -> None:
        """Count the distinct `analyses`. The morphs that a lexicon has `listed` count once each, in no context."""
        morphs = [morph for analysis in analyses for morph in analysis.morphs] + list(listed)
        glosses = Counter(morph.gloss for morph in morphs)
        self._closed = {g for g, count in glosses.items() if count >= COMMON_GLOSS or leipzig.is_grammatical(g)} | {""}
        self._morphs = Counter([*morphs, *[EDGE] * (len(analyses) + 1)])
        self._classes: Counter[str] = Counter()
        for morph, count in self._morphs.items():
            self._classes[self.class_of(morph)] += count
        stems = [morph.spelling for morph in self._morphs if self.class_of(morph) == OPEN_CLASS]
        self._morphs[NEW_STEM] = len(stems) + 1
        self._classes[OPEN_CLASS] += len(stems) + 1
        self._total = self._classes.total()

        paths = [(EDGE, *analysis.morphs, EDGE) for analysis in analyses]
        pairs = [pair for path in paths for pair in itertools.pairwise(path)]
        self._next_class = WittenBell((self.class_of(before), self.class_of(after)) for before, after in pairs)
        contexts = {morph: self._contexts(morph) for morph in self._morphs}
        self._next = WittenBell((context, after) for before, after in pairs for context in contexts[before])
        letter_pairs = [pair for stem in stems for pair in zip(f" {stem}", f"{stem} ", strict=True)]
        self._letters = WittenBell([*letter_pairs, *((None, letter) for _, letter in letter_pairs)])
        self._cache: dict[Any, float] = {}

    def class_of(self, morph: Morph) -> str:
        return morph.gloss if morph.gloss in self._closed else OPEN_CLASS

    def _contexts(self, before: Morph) -> tuple[Hashable, ...]:
        ending = (self.class_of(before), before.spelling[-1:])
        return (ending,) if before.gloss == leipzig.UNKNOWN else (ending, before.gloss, before)

    def log_probability(self, before: Morph, after: Morph) -> float:
        """log p(after | before). `NEW_STEM` has no spelling yet, and depends only on the class of `before`."""
        if (known := self._cache.get((before, after))) is None:
            kind = self.class_of(after)
            share = self._classes[kind] / self._total
            probability = self._next_class.probability(self.class_of(before), kind, share)
            probability *= self._morphs[after] / self._classes[kind]
            if after != NEW_STEM:
                for context in self._contexts(before):
                    probability = self._next.probability(context, after, probability)
            known = self._cache[before, after] = math.log(probability)
        return known

    def log_spelling(self, stem: str) -> float:
        """The log probability that a new stem is spelt so."""
        return sum(map(self._log_letter, f" {stem}", f"{stem} "))

    def _log_letter(self, before: str, letter: str) -> float:
        if (known := self._cache.get(before + letter)) is None:
            alone = self._letters.probability(None, letter, 0.02)
            known = self._cache[before + letter] = math.log(self._letters.probability(before, letter, alone))
        return known

    def log_path(self, morphs: Sequence[Morph]) -> float:
        """The log probability of a word that consists of these known morphs."""
        return sum(map(self.log_probability, (EDGE, *morphs), (*morphs, EDGE)))
