"""The glosser's three stages: analyse each word, guess at new stems, and choose in context.

The last two are trained by jackknifing, as rerankers are (Collins and Koo 2005): each tenth of the training sentences
is analysed with the counts of the other nine, so it holds as many new words and wrong candidates as new text does.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

from deeplo.core.text import leipzig
from deeplo.models.glossing import new_stems, reranking
from deeplo.models.glossing.alignment import surface_analyses
from deeplo.models.glossing.analysis import Analysis, Morph, Sentence, given_analysis
from deeplo.models.glossing.choice import Choice, Chooser
from deeplo.models.glossing.draft import Analysed, Draft, Knowledge
from deeplo.models.glossing.reranking import Candidate

FOLDS = 10
GUESSES = 3
"""How many glosses for a new stem go on to the choice in context."""
LEAST_SHARE = 0.02
STEM_L2 = 1.0


class Scored(NamedTuple):
    morphemes: str
    gloss: str
    probability: float


def analysed(sentences: Sequence[Sentence]) -> list[Analysed]:
    """The sentences, with each glossed word cut into the stretches that its glosses stand for."""
    words = [list(zip(each.words, each.morphemes, each.glosses, strict=True)) for each in sentences]
    entries = list(dict.fromkeys(word for own in words for word in own if leipzig.is_known(word[2])))
    found = dict(zip(entries, surface_analyses(entries), strict=True))
    return [Analysed(each, tuple(map(found.get, own))) for each, own in zip(sentences, words, strict=True)]


def as_segmented(corpus: Sequence[Analysed]) -> list[Analysed]:
    """The corpus with words as their morphemes. Where those are not given, the learnt ones stand in."""
    segmented = []
    for sentence, analyses in corpus:
        pairs = zip(sentence.morphemes, analyses, strict=True)
        morphemes = tuple(given or (analysis.morphemes if analysis else "") for given, analysis in pairs)
        words = zip(morphemes, sentence.glosses, analyses, strict=True)
        own = tuple(given_analysis(forms, gloss) if analysis else None for forms, gloss, analysis in words)
        segmented.append(Analysed(sentence._replace(morphemes=morphemes), own))
    return segmented


@dataclass(frozen=True)
class Stages:
    knowledge: Knowledge
    guesser: Chooser
    reranker: Chooser

    @classmethod
    def fit(cls, corpus: Sequence[Analysed], listed: Sequence[Morph], is_segmented: bool, l2: float) -> Self:
        drafts = []
        for fold in range(min(FOLDS, len(corpus))):
            rest = Knowledge([each for n, each in enumerate(corpus) if n % FOLDS != fold], listed, is_segmented)
            drafts += [(Draft(sentence, rest), analyses) for sentence, analyses in corpus[fold::FOLDS]]
        stems = [stem for draft, analyses in drafts for stem in _new_stems(draft, analyses)]
        guesser = Chooser.fit([choice for choice, _ in stems], [right for _, right in stems], new_stems.PRIOR, STEM_L2)
        chosen: list[int] = []

        def choices() -> Iterator[Choice]:
            for draft, analyses in drafts:
                candidates = _candidates(draft, guesser)
                for own, choice, right in zip(
                    candidates, reranking.word_choices(draft, candidates), analyses, strict=True
                ):
                    if right:
                        chosen.append(_position_of(right, own))
                        yield choice

        reranker = Chooser.fit(choices(), chosen, reranking.PRIOR, l2)
        return cls(Knowledge(corpus, listed, is_segmented), guesser, reranker)

    def predict(self, sentence: Sentence) -> list[list[Scored]]:
        """The analyses of each word, likeliest first. Their probabilities leave room for all of them being wrong."""
        draft = Draft(sentence, self.knowledge)
        candidates = _candidates(draft, self.guesser)
        shares = self.reranker.probabilities(reranking.word_choices(draft, candidates))
        return [_merged(own, share.tolist()) for own, share in zip(candidates, shares, strict=True)]


def _new_stems(draft: Draft, analyses: Sequence[Analysis | None]) -> Iterator[tuple[Choice, int]]:
    for number, analysis in enumerate(analyses):
        for position, morph in enumerate(analysis.morphs if analysis else ()):
            if analysis and morph.spelling and morph.spelling not in draft.knowledge.analyser.morphs:
                glosses, choice = new_stems.stem_choice(draft, number, analysis, position)
                yield choice, glosses.index(morph.gloss) if morph.gloss in glosses else 0


def _candidates(draft: Draft, guesser: Chooser) -> list[list[Candidate]]:
    """Each word's analyses, with the unknown mark and the best guesses in turn for each new stem."""
    asked = {
        (number, analysis, position): new_stems.stem_choice(draft, number, analysis, position)
        for number, own in enumerate(draft.candidates)
        for _, analysis in own
        for position in _unknown_in(analysis)
    }
    guesses = {}
    tables = guesser.probabilities(choice for _, choice in asked.values()) if asked else []
    for (place, (glosses, _)), shares in zip(asked.items(), tables, strict=True):
        best = [0, *(1 + (-shares[1:]).argsort(kind="stable")[:GUESSES])]
        guesses[place] = [(glosses[n], math.log(shares[n] + 1e-9)) for n in best if n == 0 or shares[n] > LEAST_SHARE]
    candidates: list[list[Candidate]] = [[] for _ in draft.candidates]
    for number, own in enumerate(draft.candidates):
        for path, analysis in own:
            positions = _unknown_in(analysis)
            new = tuple(n for n, morph in enumerate(analysis.morphs) if morph.gloss == leipzig.UNKNOWN)
            for fillers in product(*(guesses[number, analysis, position] for position in positions)):
                filled = analysis
                for position, (gloss, _) in zip(positions, fillers, strict=True):
                    filled = filled.with_gloss(position, gloss)
                candidates[number].append(Candidate(filled, path, new, sum(score for _, score in fillers)))
    return candidates


def _unknown_in(analysis: Analysis) -> list[int]:
    """The new morphs to guess at: the longest two."""
    unknown = [position for position, morph in enumerate(analysis.morphs) if morph.gloss == leipzig.UNKNOWN]
    return sorted(unknown, key=lambda position: -len(analysis.morphs[position].spelling))[:2]


def _position_of(right: Analysis, candidates: Sequence[Candidate]) -> int:
    """The candidate with the right gloss, or else one that is right but for its unknown stems, or else the last."""
    glosses = [candidate.analysis.gloss for candidate in candidates]
    if right.gloss in glosses:
        return glosses.index(right.gloss)
    for number, candidate in enumerate(candidates):
        morphs = candidate.analysis.morphs
        if len(morphs) == len(right.morphs) and all(
            morph.gloss in (leipzig.UNKNOWN, other.gloss) for morph, other in zip(morphs, right.morphs, strict=True)
        ):
            return number
    return len(candidates)


def _merged(candidates: Sequence[Candidate], shares: Sequence[float]) -> list[Scored]:
    merged: dict[str, Scored] = {}
    for share, candidate in sorted(zip(shares, candidates, strict=False), key=lambda pair: -pair[0]):
        gloss = candidate.analysis.gloss
        first = merged.get(gloss, Scored(candidate.analysis.morphemes, gloss, 0.0))
        merged[gloss] = first._replace(probability=first.probability + share)
    return sorted(merged.values(), key=lambda scored: -scored.probability)
