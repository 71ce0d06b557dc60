"""Finding the stretch of a word that each of its glosses stands for.

A word w with glosses g₁…gₖ is cut into k stretches, which may be empty, with probability Π p(stretchᵢ | gᵢ). Each
gloss has a Dirichlet process over spellings, p(s | g) = (n(s, g) + α·base(s | g)) / (n(g) + α), as in the word
segmentation of Goldwater, Griffiths and Johnson (2009). The counts n are expected counts from forward-backward over
the distinct words. A word's own share is left out of them, or a rare stem would explain any stretch equally well.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from deeplo.core.text import leipzig
from deeplo.models.glossing.analysis import Analysis, Morph, given_analysis, spelling_of

LONGEST_WORD = 60
MOST_MORPHS = 15
ITERATIONS = 12
CONCENTRATION = 1.0
MEAN_STEM_LENGTH = 4.0
MEAN_AFFIX_LENGTH = 2.0
EMPTY_WEIGHT = 0.1
EDIT_WEIGHT = 0.05
"""Where a morpheme's form is given, each edit between it and a stretch multiplies the base probability by this."""

Array = NDArray[np.float64]
Label = tuple[str, str]
"""A morpheme's form, which is empty if it is not given, and its gloss."""


def surface_analyses(entries: Sequence[tuple[str, str, str]]) -> list[Analysis]:
    """For each (word, morphemes, gloss), an analysis whose spellings add up to the word. Morphemes may be empty."""
    stated = [_stated(*entry) for entry in entries]
    problems = [(word, tuple((morph.form.lower(), morph.gloss) for morph in each.morphs)) for word, each in stated]
    distinct = list(dict.fromkeys(problems))
    cuts = dict(zip(distinct, align(distinct), strict=True))
    analyses = []
    for problem, (_, analysis) in zip(problems, stated, strict=True):
        pairs = zip(cuts[problem], analysis.morphs, strict=True)
        morphs = tuple(Morph(stretch, morph.form or stretch or "Ø", morph.gloss) for stretch, morph in pairs)
        analyses.append(analysis._replace(morphs=morphs))
    return analyses


def _stated(word: str, morphemes: str, gloss: str) -> tuple[str, Analysis]:
    spelling, glosses = spelling_of(word), leipzig.split(gloss)
    if len(spelling) > LONGEST_WORD or len(glosses.items) > MOST_MORPHS or leipzig.is_punctuation(word):
        return spelling, Analysis((Morph("", morphemes, gloss),), ())
    if not morphemes or not leipzig.paired(morphemes, gloss):
        return spelling, Analysis(tuple(Morph("", "", item) for item in glosses.items), glosses.boundaries)
    analysis = given_analysis(morphemes, gloss)
    if analysis.infix:
        spelling = spelling[:1] + spelling[1:].replace(analysis.infix.form.lower(), "", 1)
    return spelling, analysis


def align(problems: Sequence[tuple[str, tuple[Label, ...]]]) -> list[tuple[str, ...]]:
    """The likeliest stretches of each word, one for each of its labels."""
    stretches: dict[str, int] = {}
    labels: dict[Label, int] = {}
    shapes = defaultdict(list)
    for number, (word, own) in enumerate(problems):
        if len(word) <= LONGEST_WORD:
            shapes[len(word), len(own)].append(number)
    found: list[tuple[str, ...]] = [(word,) for word, _ in problems]
    if not shapes:
        return found

    # Words of one length n with k labels form a batch. Its arrays have shape [words, k, start n + 1, end n + 1].
    possible, codes = [], []
    for (n, k), members in shapes.items():
        spans = [(start, end) for start in range(n + 1) for end in range(n + 1)]
        words = (problems[member][0] for member in members)
        spelt = np.array([[stretches.setdefault(word[a:b], len(stretches)) for a, b in spans] for word in words])
        named = np.array([[labels.setdefault(label, len(labels)) for label in problems[m][1]] for m in members])
        mask = np.broadcast_to(np.triu(np.ones((n + 1, n + 1), bool)), (len(members), k, n + 1, n + 1)).copy()
        mask[:, 0, 1:] = mask[:, -1, :, :-1] = False
        possible.append(mask)
        codes.append(((named[:, :, None, None] << 32) + spelt.reshape(-1, 1, n + 1, n + 1))[mask])
    pairs, pair_of = np.unique(np.concatenate(codes), return_inverse=True)
    label_of = pairs >> 32
    base = _base(list(stretches), list(labels), pairs & 0xFFFFFFFF, label_of, [word for word, _ in problems])
    ends = np.cumsum([len(batch) for batch in codes])[:-1]

    shares = np.zeros(len(pair_of))
    for iteration in range(ITERATIONS):
        counts = np.bincount(pair_of, shares, len(pairs))
        others = np.maximum(np.bincount(label_of, counts) - 1, 0)
        weights = np.maximum(counts[pair_of] - shares, 0) + CONCENTRATION * base[pair_of]
        weights /= others[label_of[pair_of]] + CONCENTRATION
        batches = [_spread(values, mask) for values, mask in zip(np.split(weights, ends), possible, strict=True)]
        new = np.concatenate([posteriors(batch)[mask] for batch, mask in zip(batches, possible, strict=True)])
        # All words change at once, so two could swap their cuts for ever. Averaging stops that.
        shares = (shares + new) / 2 if iteration else new
    for members, mask, values in zip(shapes.values(), possible, np.split(shares, ends), strict=True):
        for member, cuts in zip(members, best_cuts(_spread(values + 1e-9, mask)).tolist(), strict=True):
            found[member] = tuple(problems[member][0][a:b] for a, b in itertools.pairwise(cuts))
    return found


def _spread(values: Array, mask: NDArray[np.bool_]) -> Array:
    spread = np.zeros(mask.shape)
    spread[mask] = values
    return spread


def _base(
    stretches: list[str],
    labels: list[Label],
    stretch_of: NDArray[np.int64],
    label_of: NDArray[np.int64],
    words: list[str],
) -> Array:
    """A Poisson length and independent letters, or closeness to the morpheme's form where that is given."""
    from scipy.stats import poisson

    letters = Counter("".join(words))
    total = letters.total()
    log_share = {letter: np.log(count / total) for letter, count in letters.items()}
    spelt = np.exp([sum(map(log_share.__getitem__, stretch)) for stretch in stretches])
    lengths = np.array([len(stretch) for stretch in stretches])[stretch_of]
    is_affix = np.array([leipzig.is_grammatical(gloss) for _, gloss in labels])[label_of]
    length_shares = poisson.pmf(np.arange(LONGEST_WORD + 1), [[MEAN_STEM_LENGTH], [MEAN_AFFIX_LENGTH]])
    base = spelt[stretch_of] * length_shares[is_affix.astype(int), lengths] * np.where(lengths, 1, EMPTY_WEIGHT)
    forms = np.array([form for form, _ in labels], object)[label_of]
    if (given := forms != "").any():
        edits = cpdist(forms[given], np.array(stretches, object)[stretch_of[given]], scorer=Levenshtein.distance)
        base[given] = EDIT_WEIGHT ** np.minimum(edits, 12)
    return base


def posteriors(weights: Array) -> Array:
    """The probability that label i covers start:end, from the weight of its doing so. Both are [words, k, n+1, n+1]."""
    words, k, size, _ = weights.shape
    forward, backward = np.zeros((2, words, k + 1, size))
    forward[:, 0, 0] = backward[:, k, -1] = 1
    for i in range(k):
        forward[:, i + 1] = np.einsum("ws,wse->we", forward[:, i], weights[:, i])
        backward[:, k - i - 1] = np.einsum("wse,we->ws", weights[:, k - i - 1], backward[:, k - i])
    totals = np.maximum(forward[:, k, -1], np.finfo(float).tiny)
    return forward[:, :-1, :, None] * weights * backward[:, 1:, None, :] / totals[:, None, None, None]


def best_cuts(weights: Array) -> NDArray[np.int64]:
    """The k + 1 offsets, from 0 to n, whose stretches have the largest product of weights (Viterbi)."""
    words, k, size, _ = weights.shape
    best, starts = np.eye(size)[np.zeros(words, int)], []
    for i in range(k):
        extended = best[:, :, None] * weights[:, i]
        best = extended.max(1)
        starts.append(extended.argmax(1))
    cuts = [np.full(words, size - 1)]
    for start in reversed(starts):
        cuts.append(start[np.arange(words), cuts[-1]])
    return np.stack(cuts[::-1], 1)
