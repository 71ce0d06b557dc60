"""The glosses that a stem which was never seen might have, and the evidence for each.

A gloss is a word of the sentence's translation, perhaps without its ending; the gloss of a known stem that is spelt
almost the same; or the stem itself, if it is a name, a number or punctuation. Nothing else is ever proposed.
"""

import math
from collections import defaultdict
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import extract

from deeplo.core.text import leipzig
from deeplo.models.glossing.analysis import Analysis
from deeplo.models.glossing.choice import Choice, Option
from deeplo.models.glossing.draft import Draft, bucket
from deeplo.models.glossing.translations import echoes

TRANSLATION_WORDS = 12
SIMILAR_STEMS = 5
LEAST_SIMILARITY = 0.6

PRIOR = {
    "unknown": 1.0,
    "explained": -3.0,
    "distance": -3.0,
    "near neighbour": 1.0,
    "frequency": -0.5,
    "length": 1.0,
    "echoed": 1.0,
    "spelt alike": 4.0,
    "changed": -1.0,
    "change applies": 1.0,
    "variant": -2.0,
    "variant similarity": 4.0,
    "variant in translation": 3.0,
    "sign": 6.0,
}
"""The weights before any training, which matter when there are only a few sentences."""

Values = dict[str, float]


def stem_choice(draft: Draft, number: int, analysis: Analysis, position: int) -> tuple[list[str], Choice]:
    """The glosses for morph `position` of word `number`, and their features. The first is the unknown mark."""
    morph, word = analysis.morphs[position], leipzig.bare(draft.sentence.words[number])
    is_name = word[:1].isupper() and number > 0
    around = ["", *(other.gloss if leipzig.is_grammatical(other.gloss) else "stem" for other in analysis.morphs), ""]
    contexts = {"": 1.0, f"before {around[position]}": 0.7, f"after {around[position + 2]}": 0.7, f"{is_name}": 0.7}
    values: dict[str, Values] = defaultdict(dict)
    traits: dict[str, frozenset[str]] = defaultdict(frozenset)
    values[leipzig.UNKNOWN] = {"unknown": 1, f"unknown {min(len(morph.spelling), 5)}": 1}
    values[leipzig.UNKNOWN]["unknown by length"] = math.log1p(len(draft.translation)) - 2
    traits[leipzig.UNKNOWN] = frozenset(["unknown"])
    _add_translation(draft, number, morph.spelling, is_name, values, traits)
    _add_variants(draft, morph.spelling, values)
    start = word.lower().find(morph.spelling)
    copy = word[start : start + len(morph.spelling)] if start >= 0 else morph.form
    if not any(map(str.isalpha, copy)):
        values[copy]["sign"] = 1
    elif copy[0].isupper() and (is_name or copy in draft.translation):
        values[copy] |= {"name": 1, "name in translation": copy in draft.translation}
    return list(values), Choice([Option(own, traits[gloss]) for gloss, own in values.items()], contexts)


def _add_translation(
    draft: Draft, number: int, stem: str, is_name: bool, values: dict[str, Values], traits: dict[str, frozenset[str]]
) -> None:
    known, is_upper = draft.knowledge.translations, draft.sentence.words[number][0].isupper()
    for place, evidence in _places(draft, number):
        written, word = draft.translation[place], draft.lowered[place]
        is_capital = written[0].isupper() and place > 0 and len(word) > 1
        alike = Indel.normalized_similarity(stem, word)
        shared = evidence | {"spelt alike": max(alike - 0.4, 0) * 2, f"capital {is_capital} {is_name}": 1}
        gloss = written if is_capital or (alike > 0.8 and is_upper) else word
        forms: dict[str, Values] = {gloss: {}}
        for (ending, replacement), share in () if is_capital else known.changes.items():
            if word.endswith(ending) and len(word) - len(ending) >= 3:
                lemma = word.removesuffix(ending) + replacement
                if lemma in known.lemmas or lemma in known.counts:  # so that no word is made up
                    forms[lemma] = {"changed": 1, "change applies": 2 * share}
                    forms[gloss]["could change"] = max(forms[gloss].get("could change", 0), 2 * share)
        previous = draft.lowered[place - 1] if place else ""
        for form, own in forms.items():
            values[form] = shared | own | {"is a gloss": form in known.lemmas}
            traits[form] = frozenset([f"follows {previous}", f"ends {word[-2:]} {form == gloss}"])


@lru_cache(1)
def _places(draft: Draft, number: int) -> list[tuple[int, Values]]:
    """The words of the translation that could translate word `number`, with the evidence. The likeliest come last."""
    if not draft.translation:
        return []
    known, size = draft.knowledge.translations, len(draft.translation)
    others = draft.links.copy()
    others[number] = 0
    explained, places = others.max(0), np.arange(size)
    offsets = (places + 0.5) / size - (number + 0.5) / len(draft.best)
    # A word's translation tends to stand beside those of its neighbours, on whichever side the two languages put it.
    beside = np.exp(-np.abs(places[:, None] - places) / 2) * (places[:, None] != places)
    left, right = (others[side].max(0, initial=0)[:, None] ** 2 * beside for side in _sides(number))
    counts = np.array([known.counts[word] for word in draft.lowered])
    columns = {
        "translated": np.ones(size),
        "explained": explained,
        "fully explained": explained == 1,
        "distance": np.abs(offsets),
        "offset": offsets,
        "near neighbour": np.maximum(left, right).max(0),
        "after left": np.triu(left).max(0),
        "before right": np.tril(right).max(0),
        "frequency": np.log1p(100 * counts / (known.size + 10)),
        "echoed": np.log((np.array([known.echoed[word] for word in draft.lowered]) + 0.5) / (counts + 1)),
        "length": np.minimum([len(word) for word in draft.lowered], 5) / 2 - 2,
    }
    table = np.stack(list(columns.values()), 1)
    likeliest = (table @ [PRIOR.get(name, 0) for name in columns]).argsort(kind="stable")[-TRANSLATION_WORDS:]
    return [
        (place, dict(zip(columns, table[place].tolist(), strict=True)) | {f"count {bucket(counts[place])}": 1})
        for place in likeliest.tolist()
    ]


def _sides(number: int) -> tuple[slice, slice]:
    return slice(max(number - 2, 0), number), slice(number + 1, number + 3)


def _add_variants(draft: Draft, stem: str, values: dict[str, Values]) -> None:
    knowledge = draft.knowledge
    similar = extract(
        stem, knowledge.stems, scorer=Indel.normalized_similarity, limit=SIMILAR_STEMS, score_cutoff=LEAST_SIMILARITY
    )
    for spelling, similarity, _ in reversed(similar):
        morphs = knowledge.analyser.morphs[spelling]
        for morph in sorted(morphs, key=morphs.__getitem__)[-3:]:
            is_echoed = bool(echoes(draft.sentence.translation, frozenset([morph.gloss])))
            values[morph.gloss] |= {
                "variant": 1,
                "variant similarity": 3 * (similarity - 0.8),
                "variant share": (morphs[morph] + 1) / (sum(morphs.values()) + 1),
                "variant starts alike": stem[:3] == spelling[:3],
                "variant contains": stem in spelling or spelling in stem,
                "variant in translation": is_echoed,
                "variant not in translation": bool(draft.translation) and not is_echoed,
            }
