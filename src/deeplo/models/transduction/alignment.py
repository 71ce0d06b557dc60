"""Unsupervised alignment of each character of a word with a chunk of its label."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

WORD_END = ""
"""A last character that every word is given, so that an ending can be added without changing a letter."""

Alignment = tuple[tuple[str, str], ...]
"""Each character of a word, and then `WORD_END`, with the chunk of the label that it becomes. Chunks may be empty."""

Array = NDArray[np.float64]

_SPARE_CHARACTERS = 3
_PRIOR_COUNT = 1.0
_MUCH_SHORTER = 0.6


def align(pairs: Sequence[tuple[str, str]], iterations: int = 6) -> list[Alignment]:
    """Return the most probable monotone alignments, with p(chunk | character) learnt by expectation-maximisation.

    This is the stochastic transducer of Ristad and Yianilos (1998) with one-to-many steps. Its prior favours copying.
    Between two scripts nothing is copied, so co-occurrence alone decides.
    """
    if not pairs:
        return []
    growth = sum(len(label) for _, label in pairs) / max(sum(len(word) for word, _ in pairs), 1)
    if 0 < growth < _MUCH_SHORTER and all(word and label for word, label in pairs):
        return [_inverted(alignment) for alignment in align([(label, word) for word, label in pairs], iterations)]
    characters: dict[str, int] = {}
    chunks: dict[str, int] = {}
    by_shape: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for index, (word, label) in enumerate(pairs):
        by_shape[len(word), len(label)].append(index)
    lattices = [_Lattice([pairs[index] for index in indices], characters, chunks) for indices in by_shape.values()]
    steps = np.unique(np.concatenate([np.unique(lattice.steps) for lattice in lattices]))
    for lattice in lattices:
        lattice.steps = np.searchsorted(steps, lattice.steps).astype(np.int32)
    character_of, chunk_of = steps >> 32, steps & 0xFFFFFFFF

    sources, targets = list(characters), list(chunks)
    prior = np.array([_prior(sources[c], targets[k], growth) for c, k in zip(character_of, chunk_of, strict=True)])
    weights = np.log(prior)
    for _ in range(iterations):
        counts = np.zeros(len(steps))
        for lattice in lattices:
            np.add.at(counts, lattice.steps.ravel(), lattice.posteriors(weights).ravel())
        # A rare character leans on the chunks that other characters become, such as a language's syllables.
        common = np.bincount(chunk_of, counts)[chunk_of] / counts.sum()
        totals = np.bincount(character_of, counts)[character_of]
        weights = np.log((counts**2 / (counts + 1) + _PRIOR_COUNT * (prior + common) / 2) / (totals + _PRIOR_COUNT))

    found: dict[int, Alignment] = {}
    for indices, lattice in zip(by_shape.values(), lattices, strict=True):
        for index, cuts in zip(indices, lattice.best_cuts(weights).tolist(), strict=True):
            word, label = pairs[index]
            found[index] = tuple((c, label[cuts[i] : cuts[i + 1]]) for i, c in enumerate((*word, WORD_END)))
    return [found[index] for index in range(len(pairs))]


def _inverted(alignment: Alignment) -> Alignment:
    """Reverse an alignment. Where several letters spell one sign, as in a syllabary, the last one maps to it."""
    steps, pending = [], ""
    for sign, letters in alignment:
        pending += sign
        if letters:
            steps += [*((letter, "") for letter in letters[:-1]), (letters[-1], pending)]
            pending = ""
    return (*steps, (WORD_END, pending))


def _prior(character: str, chunk: str, growth: float) -> float:
    if chunk == character:
        return 1.0
    if character in chunk:
        return max(0.03 ** (len(chunk) - len(character)), 1e-100)
    return 0.01 * max(0.1 ** abs(len(chunk) - growth), 1e-100)


class _Lattice:
    """Every alignment of B pairs whose words have N - 1 characters and whose labels have M.

    `steps[b, i, j, k]` names the step in which character i becomes the k characters before position j of the label.
    """

    def __init__(self, pairs: Sequence[tuple[str, str]], characters: dict[str, int], chunks: dict[str, int]) -> None:
        size = len(pairs[0][1])
        ends = range(size + 1)
        lengths = range(min(math.ceil(size / max(len(pairs[0][0]), 1)) + _SPARE_CHARACTERS, size) + 1)
        sources = np.array([[characters.setdefault(c, len(characters)) for c in (*w, WORD_END)] for w, _ in pairs])
        targets = np.array(
            [
                [[chunks.setdefault(label[max(j - k, 0) : j], len(chunks)) for k in lengths] for j in ends]
                for _, label in pairs
            ]
        )
        self.steps: NDArray[np.integer] = sources[:, :, None, None] << 32 | targets[:, None]  # [B, N, M + 1, K]
        self._lengths = np.array(lengths)
        self._starts = np.array(ends)[:, None] - self._lengths  # [M + 1, K]; negative where there is no such step

    def _scores(self, weights: Array) -> Array:
        return np.where(self._starts >= 0, weights[self.steps], -np.inf)

    def _forward(self, scores: Array, add: np.ufunc) -> Array:
        """Return the score of turning the first i characters into the first j, [B, N + 1, M + 1]."""
        count, characters, ends, _ = scores.shape
        forward = np.full((count, characters + 1, ends), -np.inf)
        forward[:, 0, 0] = 0
        for i in range(characters):
            forward[:, i + 1] = add.reduce(forward[:, i, self._starts] + scores[:, i], axis=-1)
        return forward

    def posteriors(self, weights: Array) -> Array:
        """Return the probability that a pair's alignment takes each step, [B, N, M + 1, K]."""
        scores = self._scores(weights)
        forward = self._forward(scores, np.logaddexp)
        reached = np.where(np.isfinite(forward), forward, 0)
        posteriors = np.exp(forward[:, :-1, self._starts] + scores - reached[:, 1:, :, None])
        passing: Array = np.zeros_like(forward[:, 0])
        passing[:, -1] = 1
        for i in reversed(range(scores.shape[1])):
            posteriors[:, i] *= passing[:, :, None]
            passing = np.zeros_like(passing)
            for k in self._lengths:
                passing[:, : passing.shape[1] - k] += posteriors[:, i, k:, k]
        return posteriors

    def best_cuts(self, weights: Array) -> NDArray[np.int64]:
        """Return where each character's chunk starts in the label, [B, N + 1], by the Viterbi algorithm."""
        scores = self._scores(weights)
        forward = self._forward(scores, np.maximum)
        pairs = np.arange(len(scores))
        cuts = np.full(forward.shape[:2], forward.shape[2] - 1)
        for i in reversed(range(scores.shape[1])):
            end = cuts[:, i + 1]
            ways = forward[pairs[:, None], i, self._starts[end]] + scores[pairs, i, end]
            # Rounded, so that equal alignments (which l of ll is dropped?) are always settled the same way.
            cuts[:, i] = end - ways.round(9).argmax(1)
        return cuts
