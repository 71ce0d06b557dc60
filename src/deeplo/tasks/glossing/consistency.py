"""Finding a morpheme that is glossed one way here and another way elsewhere, for `deeplo review`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Indel

from deeplo.core.errors import quoted
from deeplo.core.examples import Example, Prediction
from deeplo.core.labels.glosses import Candidate, candidates_of, morphemes_of
from deeplo.core.task import Suspect
from deeplo.core.text import leipzig
from deeplo.formats.glossing.record import marked

VARIANT_SIMILARITY = 0.8
"""A gloss that no other morpheme has, and that is this like the usual one, is taken for another spelling of it."""
UNDECIDED_SHARE = 0.3
"""How much of the probability that the model gives to none of its candidates counts for the usual gloss."""
LEAST_REASON = 0.5


def inconsistencies(examples: Sequence[Example], predictions: Sequence[Prediction]) -> Iterator[Suspect]:
    """A morpheme with gloss g, and most often otherwise h, has the suspicion d · n(h) / (n(h) + n(g) - 1/2).

    The doubt d is 1 if g looks like a misspelling of h. Otherwise it is the model's probability for h in this word,
    which is low where the context calls for the rarer meaning. A word takes the highest of its morphemes.
    """
    guesses = [candidates_of(prediction) for prediction in predictions]
    sentences = [
        list(map(_morphs, example.input, morphemes_of(example.label), example.label, own))
        for example, own in zip(examples, guesses, strict=True)
    ]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    lines: dict[tuple[str, str], int | None] = {}
    for example, words in zip(examples, sentences, strict=True):
        for form, gloss in (morph for word in words for morph in word):
            counts[form][gloss] += 1
            lines.setdefault((form, gloss), example.line)
    forms_with = Counter(gloss for _, gloss in lines)

    def judged(form: str, gloss: str, candidates: Sequence[Candidate]) -> tuple[float, str]:
        usual, count = next((each for each in counts[form].most_common(2) if each[0] != gloss), ("", 0))
        if not count:
            return 0.0, ""
        own = counts[form][gloss]
        parts = [(leipzig.split(each.gloss).items, each.probability) for each in candidates]
        doubt = sum(share for items, share in parts if usual in items and gloss not in items)
        doubt += UNDECIDED_SHARE * max(1 - sum(share for _, share in parts), 0)
        is_alike = Indel.normalized_similarity(gloss.casefold(), usual.casefold()) >= VARIANT_SIMILARITY
        doubt = 1.0 if is_alike and own < count and forms_with[gloss] == 1 else doubt
        place = f", first in line {line}" if (line := lines[form, usual]) else ""
        reason = f"{quoted(form)} is glossed {gloss} here ({own:,} in all), but {usual} elsewhere ({count:,}{place})."
        return doubt * count / (count + own - 0.5), reason

    for example, prediction, words, candidates in zip(examples, predictions, sentences, guesses, strict=True):
        pairs = zip(words, candidates, strict=True)
        found = [max((judged(*morph, own) for morph in morphs), default=(0.0, "")) for morphs, own in pairs]
        least = min(LEAST_REASON, max(value for value, _ in found))
        reasons = dict.fromkeys(reason for value, reason in sorted(found, reverse=True) if reason and value >= least)
        yield Suspect(example, prediction, [value for value, _ in found], " ".join(reasons))


def _morphs(word: str, morphemes: str, gloss: str, guesses: Sequence[Candidate]) -> list[tuple[str, str]]:
    """A word's forms, as `ne-`, `kum` and `-lar`, with their glosses. The model's segmentation stands in for none."""
    forms = morphemes or guesses[0].morphemes
    parts = marked(forms if forms and leipzig.paired(forms, gloss) else leipzig.bare(word), gloss)
    return [
        (before + form.lower() + after, own.strip("-=~")) for before, form, own, after in parts if leipzig.is_known(own)
    ]
