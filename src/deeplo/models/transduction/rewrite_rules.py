"""Context-dependent rules for rewriting each character of a word."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from deeplo.models.transduction.alignment import WORD_END, Alignment
from deeplo.models.transduction.conditional_logit import fit_conditional_logit

# A context is a window of characters (before, after), or a single character at one of the offsets.
_WINDOWS = [(before, after) for before in range(4) for after in range(5) if before + after <= 4]
_OFFSETS = (-3, -2, 2, 3)
_PADDING = "\n" * 4
_FAR = 5
_L2 = 0.5
_ITERATIONS = 20
_SMALLEST_WEIGHT = 0.02
_MOST_PAIRS = 12_000


def contexts(word: str) -> list[list[str]]:
    """Return the context features of each character and of the word's end. The first is the character itself."""
    padded = f"{_PADDING}{word}\n{_PADDING}"
    named = []
    for position, at in enumerate(range(len(_PADDING), len(_PADDING) + len(word) + 1)):
        character = padded[at]
        names = [f"{before}{padded[at - before : at + after + 1]}" for before, after in _WINDOWS]
        names += [f"@{offset}{character}{padded[at + offset]}" for offset in _OFFSETS]
        to_end = min(len(word) - position, _FAR)
        names += [f"<{character}{min(position, _FAR)}", f">{character}{to_end}", f"${character}{to_end}{word[-2:]}"]
        named.append(names)
    return named


@dataclass(frozen=True)
class Rules:
    """p(chunk | character, word) ∝ exp(Σ weights[context][chunk] + copying · [chunk = character]).

    A character may become any chunk that it became in training, or stay; so an unknown one always stays.
    """

    weights: Mapping[str, Mapping[str, float]]
    copying: float

    @classmethod
    def train(cls, alignments: Sequence[Alignment]) -> Self:
        """Fit the rules. To keep them sparse, a context has weights only for the chunks that it was seen with."""
        from scipy.sparse import csr_array, hstack

        options: defaultdict[str, dict[str, int]] = defaultdict(dict)
        numbers: dict[str, int] = {}
        characters, chosen, found = [], [], []
        for alignment in _subsampled(alignments):
            word = "".join(character for character, _ in alignment)
            for (character, chunk), names in zip(alignment, contexts(word), strict=True):
                chunks = options[character]
                chunks.setdefault(character, 0)
                characters.append(character)
                chosen.append(chunks.setdefault(chunk, len(chunks)))
                found.append([numbers.setdefault(name, len(numbers)) for name in names])
        if not found:
            return cls({}, 0.0)

        sizes = np.array([len(options[character]) for character in characters])
        starts, active = np.cumsum(sizes) - sizes, np.array(found)  # [positions], [positions, contexts]
        rules, first = np.unique(active << 32 | np.array(chosen)[:, None], return_index=True)
        context_of, option_of = rules >> 32, rules & 0xFFFFFFFF
        ones = np.ones(active.size, np.float32)
        positions = csr_array((ones, (active.ravel(), np.arange(active.size) // active.shape[1])))[context_of]
        rows = starts[positions.indices] + np.repeat(option_of, np.diff(positions.indptr))
        fires = csr_array((np.ones(len(rows)), rows, positions.indptr), shape=(len(rules), sizes.sum())).T
        is_copy = csr_array((np.ones(len(starts)), (starts, 0 * starts)), shape=(sizes.sum(), 1)).tocsc()
        features = hstack([fires, is_copy])
        *learnt, copying = fit_conditional_logit(
            features, sizes.tolist(), chosen, np.zeros(len(rules) + 1), _L2, _ITERATIONS
        )

        names, chunks_of = list(numbers), {character: list(chunks) for character, chunks in options.items()}
        weights: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for context, option, place, weight in zip(
            context_of.tolist(), option_of.tolist(), first.tolist(), learnt, strict=True
        ):
            position, template = divmod(place, active.shape[1])
            if template == 0 or abs(weight) >= _SMALLEST_WEIGHT:
                weights[names[context]][chunks_of[characters[position]][option]] = round(float(weight), 3)
        return cls(dict(weights), float(copying))

    def options(self, word: str) -> list[list[tuple[str, float]]]:
        """Return the chunks that each character and the word's end may become, with log-probabilities, best first."""
        options = []
        for character, names in zip((*word, WORD_END), contexts(word), strict=True):
            scores = {character: self.copying}
            for weights in filter(None, map(self.weights.get, names)):
                for chunk, weight in weights.items():
                    scores[chunk] = scores.get(chunk, 0.0) + weight
            total = math.log(sum(map(math.exp, scores.values())))
            options.append(sorted(((chunk, score - total) for chunk, score in scores.items()), key=lambda o: -o[1]))
        return options


def _subsampled(alignments: Sequence[Alignment]) -> Iterator[Alignment]:
    """Subsample a large corpus to save memory: keep evenly spaced pairs, and the first pair with each character."""
    known: set[str] = set()
    for number, alignment in enumerate(alignments):
        characters = {character for character, _ in alignment}
        if number * _MOST_PAIRS % len(alignments) < _MOST_PAIRS or not characters <= known:
            known |= characters
            yield alignment
