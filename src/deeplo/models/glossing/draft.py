"""A first reading of a sentence, word by word, which gives the later choices their context."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deeplo.core.text import leipzig
from deeplo.models.glossing.analyser import Analyser
from deeplo.models.glossing.analysis import Analysis, Morph, Sentence, spelling_of
from deeplo.models.glossing.morphotactics import OPEN_CLASS
from deeplo.models.glossing.translations import Translations, echoes, words_of


class Analysed(NamedTuple):
    """A training sentence, with the analysis of each word that has a gloss."""

    sentence: Sentence
    analyses: tuple[Analysis | None, ...]


def looked_up(sentence: Sentence, is_segmented: bool) -> list[str]:
    """Each word as the analyser takes it."""
    if is_segmented:
        return [own or leipzig.bare(word) for word, own in zip(sentence.words, sentence.morphemes, strict=True)]
    return [spelling_of(word) for word in sentence.words]


class Knowledge:
    """Everything that is counted from training sentences and the lexicon."""

    def __init__(self, corpus: Sequence[Analysed], listed: Sequence[Morph], is_segmented: bool) -> None:
        seen: Counter[tuple[str, Analysis]] = Counter()
        self.written: dict[str, list[Analysis]] = defaultdict(list)
        """The analyses of each word as it was written, with its capitals and punctuation."""
        for sentence, analyses in corpus:
            for word, key, analysis in zip(sentence.words, looked_up(sentence, is_segmented), analyses, strict=True):
                if analysis:
                    seen[key.lower(), analysis] += 1
                    self.written[word].append(analysis)
        self.analyser = Analyser(seen, listed, is_segmented)
        self.translations = Translations([(each.sentence.translation, _glosses_in(each.analyses)) for each in corpus])

    @cached_property
    def stems(self) -> list[str]:
        """The spellings that a new stem might be a variant of."""
        class_of = self.analyser.model.class_of
        return [
            spelling
            for spelling, morphs in self.analyser.morphs.items()
            if any(class_of(morph) == OPEN_CLASS or not leipzig.is_grammatical(morph.gloss) for morph in morphs)
        ]


def _glosses_in(analyses: Sequence[Analysis | None]) -> frozenset[str]:
    return frozenset(morph.gloss for analysis in analyses if analysis for morph in analysis.morphs)


class Draft:
    """A sentence's candidate analyses, and for each word the `best` of them out of context."""

    def __init__(self, sentence: Sentence, knowledge: Knowledge) -> None:
        self.sentence, self.knowledge = sentence, knowledge
        analyser = knowledge.analyser
        self.keys = looked_up(sentence, analyser.is_segmented)
        self.spellings = [spelling_of(word) for word in sentence.words]
        self.candidates = [analyser.analyses(key) for key in self.keys]
        self.counts = [analyser.words.get(key.lower(), Counter()) for key in self.keys]
        self.best = [
            max(candidates, key=lambda candidate: counts[candidate[1].gloss])[1]
            for candidates, counts in zip(self.candidates, self.counts, strict=True)
        ]
        self.translation = words_of(sentence.translation)
        self.lowered = [word.lower() for word in self.translation]

    @cached_property
    def links(self) -> NDArray[np.float64]:
        """How well each word's best analysis accounts for each word of the translation: [words, translation]."""
        glosses = [(number, morph.gloss) for number, best in enumerate(self.best) for morph in best.morphs]
        strengths = self.knowledge.translations.association([gloss for _, gloss in glosses], self.lowered)
        links = np.zeros((len(self.best), len(self.lowered)))
        np.maximum.at(links, [number for number, _ in glosses], strengths)
        for number, best in enumerate(self.best):
            echoed = {word for word, _ in echoes(self.sentence.translation, _glosses_in([best]))}
            links[number, [place for place, word in enumerate(self.lowered) if word in echoed]] = 1
        return links


def bucket(count: float) -> int:
    """0, 1, 2, 3 to 4, 5 to 8 and so on as 0, 1, 2, 3, 4, up to 6."""
    return min(math.ceil(math.log2(count)) + 1, 6) if count else 0
