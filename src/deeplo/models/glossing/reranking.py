"""The features by which one of a word's candidate analyses is chosen in its sentence."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from deeplo.core.text import leipzig
from deeplo.models.glossing.analysis import Analysis
from deeplo.models.glossing.choice import Choice, Option
from deeplo.models.glossing.draft import Draft, bucket
from deeplo.models.glossing.translations import echoes, lexical_words

NEAR = 0.5
FAR = 0.25
"""The strengths of contexts. A weaker context has its weights shrunk more."""

PRIOR = {"path": 1.0, "word share": 1.0, "guess": 1.0, "in translation": 2.0, "listed": 1.0, "other": -2.0}
"""The weights before any training, which matter when there are only a few sentences."""


class Candidate(NamedTuple):
    analysis: Analysis
    path: float
    """The log probability of its morphs."""
    guessed: tuple[int, ...] = ()
    """The positions of new stems."""
    guess: float = 0.0
    """The log probability of their glosses."""


def word_choices(draft: Draft, candidates: Sequence[Sequence[Candidate]]) -> Iterator[Choice]:
    """A choice for each word. After its candidates comes one more option: that none of them is right."""
    support = _support(draft, candidates)
    for number, own in enumerate(candidates):
        counts, best = draft.counts[number], max(candidate.path for candidate in own)
        written = Counter(each.gloss for each in draft.knowledge.written.get(draft.sentence.words[number], [])[:50])
        options = [_option(draft, number, candidate, best, written, support) for candidate in own]
        other = {
            "other": 1,
            f"other {bucket(counts.total())}": 1,
            "other variety": len(counts) / (counts.total() + 1),
            "other punctuation": leipzig.is_punctuation(draft.sentence.words[number]),
        }
        yield Choice([*options, Option(other)], _contexts(draft, number) if len(own) > 1 else {})


def _support(draft: Draft, candidates: Sequence[Sequence[Candidate]]) -> dict[str, dict[str, float]]:
    """What the translation says for each gloss."""
    if not draft.translation:
        return {}
    known = draft.knowledge.translations
    glosses = sorted({morph.gloss for own in candidates for each in own for morph in each.analysis.morphs})
    lemmas = {lemma for _, lemma in echoes(draft.sentence.translation, frozenset(glosses))}
    support = {}
    for gloss, strength in zip(glosses, known.association(glosses, draft.lowered).max(1).tolist(), strict=True):
        if words := lexical_words(gloss):
            share = sum(word in lemmas for word in words) / len(words)
            support[gloss] = {"in translation": share, "not in translation": share == 0, "association": 3 * strength}
            support[gloss]["association missed"] = 3 * (known.strongest(gloss) - strength)
        else:
            support[gloss] = {"label association missed": 3 * (known.strongest(gloss) - strength)}
    return support


def _option(
    draft: Draft,
    number: int,
    candidate: Candidate,
    best: float,
    written: Counter[str],
    support: dict[str, dict[str, float]],
) -> Option:
    analyser, counts = draft.knowledge.analyser, draft.counts[number]
    morphs, gloss = candidate.analysis.morphs, candidate.analysis.gloss
    values: dict[str, float] = {
        "path": (candidate.path - best) / 2,
        "morphs": len(morphs) - len(draft.best[number].morphs),
    }
    if counts:
        values["word share"] = math.log((counts[gloss] + 0.3) / (counts.total() + 0.3))
        values[f"word count {bucket(counts[gloss])}"] = 1
        values["written share"] = math.log((written[gloss] + 0.5) / (written.total() + 0.5))
    else:
        values["new word path"] = values["path"]
    if candidate.guessed:
        values["guess"] = candidate.guess
        values["guessed" if leipzig.is_known(gloss) else "unknown"] = 1
    traits = {f"word {gloss}"}
    for position, morph in enumerate(morphs):
        if position in candidate.guessed:
            own = {f"new stem {min(len(morph.spelling), 7)}": 1.0}
            own["new stem is known"] = morph.spelling in analyser.morphs
        else:
            alike = analyser.morphs[morph.spelling]
            own = {"morph share": math.log((alike[morph] + 0.5) / (sum(alike.values()) + 0.5))}
            own |= {f"morph count {bucket(alike[morph])}": 1, "silent": not morph.spelling}
            own |= {"listed": morph in analyser.listed, **support.get(morph.gloss, {})}
            traits |= {morph.gloss, f"{morph.spelling} {morph.gloss}"}
        for name, value in own.items():
            values[name] = values.get(name, 0) + value
    glosses = [leipzig.UNKNOWN if place in candidate.guessed else morph.gloss for place, morph in enumerate(morphs)]
    for first, second in combinations(glosses, 2):
        values[f"pair {first} {second}"] = 0.7
    for morph, other in pairwise(morphs):
        values[f"then {morph.gloss} {other.spelling}"] = values[f"after {morph.spelling} {other.gloss}"] = NEAR
    classes = [analyser.model.class_of(morph) for morph in morphs]
    values[f"shape {classes}"] = 0.7
    return Option(values, frozenset(traits))


def _contexts(draft: Draft, number: int) -> dict[str, float]:
    word, size = draft.sentence.words[number], len(draft.best)
    contexts = {f"translation {each}": FAR for each in draft.lowered}
    for other in range(max(number - 6, 0), min(number + 7, size)):
        offset = other - number
        for morph in draft.best[other].morphs if offset else ():
            if abs(offset) <= 3 or leipzig.is_grammatical(morph.gloss):
                contexts[f"side {offset > 0} {morph.gloss}"] = FAR
            if abs(offset) == 1:
                contexts[f"gloss {offset} {morph.gloss}"] = NEAR
    for offset in (-2, -1, 1, 2):
        is_inside = 0 <= number + offset < size
        contexts[f"word {offset} {draft.spellings[number + offset] if is_inside else ''}"] = NEAR
        if is_inside and abs(offset) == 1:
            morphs = draft.best[number + offset].morphs
            contexts[f"first {offset} {morphs[0].spelling}"] = contexts[f"last {offset} {morphs[-1].spelling}"] = FAR
    marks = word.replace(leipzig.bare(word), "A" if word[:1].isupper() else "a")
    return contexts | {"": NEAR, f"word {draft.spellings[number]}": NEAR, f"marks {marks}": NEAR}
