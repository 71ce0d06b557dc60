"""Unsupervised word alignment of sentence pairs.

N is the number of pairs in a bucket, I the length of their given sentences, and J of the longest that they emit.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Sentence = Sequence[str]
Links = set[tuple[int, int]]
"""Pairs of a source and a target position."""

Array = NDArray[np.float64]

_STEM = 5  # characters: on little data, the forms of a word have to share their counts
_ITERATIONS = 4  # of each of the two models
_NULL = 0.15
_PRIOR = 0.05
_LONGEST_JUMP = 8
_NEIGHBOURS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


def align_words(sources: Sequence[Sentence], targets: Sequence[Sentence]) -> list[Links]:
    """Aligns in both directions, and merges the two. No sentence may be empty."""
    source_stems, target_stems = _stems(sources), _stems(targets)
    return [
        grow_diag_final_and(forward, {(i, j) for j, i in backward})
        for forward, backward in zip(
            _one_way(source_stems, target_stems), _one_way(target_stems, source_stems), strict=True
        )
    ]


def grow_diag_final_and(forward: Links, backward: Links) -> Links:
    """Merge two alignments by the grow-diag-final-and heuristic (Koehn et al. 2005).

    Start from their intersection, and add adjacent links from their union while those align a new word. Finally, add
    any link whose two words are both unaligned.
    """
    links, either = forward & backward, forward | backward
    sources, targets = {i for i, _ in links}, {j for _, j in links}

    def add(i: int, j: int) -> None:
        links.add((i, j))
        sources.add(i)
        targets.add(j)

    before = 0
    while before < len(links) < len(either):
        before = len(links)
        for i, j in ((i + down, j + across) for i, j in sorted(links) for down, across in _NEIGHBOURS):
            if (i, j) in either and not (i in sources and j in targets):
                add(i, j)
    for i, j in (*sorted(forward), *sorted(backward)):
        if i not in sources and j not in targets:
            add(i, j)
    return links


def _stems(sentences: Sequence[Sentence]) -> list[list[int]]:
    """Number each word by its first letters, from 1. The number 0 is the null word, and also padding."""
    numbers: dict[str, int] = {}
    return [[numbers.setdefault(word[:_STEM].lower(), len(numbers) + 1) for word in each] for each in sentences]


def _one_way(given: Sequence[list[int]], emitted: Sequence[list[int]]) -> list[Links]:
    """Align each word to its likeliest partner by an HMM (Vogel et al. 1996), started from IBM model 1.

    p(emitted word | given word) is estimated by variational Bayes, so that rare words do not collect links.
    """
    from scipy.special import digamma

    buckets: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for number, (one, other) in enumerate(zip(given, emitted, strict=True)):
        buckets[len(one), -(-len(other) // 4) * 4].append(number)
    width = max(map(max, emitted)) + 1
    codes = [  # [N, J, 1 + I], for a pair of words each
        np.array([[0, *given[n]] for n in members])[:, None] * width
        + np.array([emitted[n] + [0] * (length - len(emitted[n])) for n in members])[:, :, None]
        for (_, length), members in buckets.items()
    ]
    pairs, cells = np.unique(np.concatenate([each.ravel() for each in codes]), return_inverse=True)
    parts = np.split(cells, np.cumsum([each.size for each in codes])[:-1])
    words, is_padding = pairs // width, pairs % width == 0
    table, jumps = np.ones(len(pairs)), np.ones(2 * _LONGEST_JUMP + 1)
    for iteration in range(2 * _ITERATIONS + 1):
        emissions = [table[part].reshape(each.shape) for part, each in zip(parts, codes, strict=True)]
        if iteration < _ITERATIONS:
            posteriors = [each / each.sum(2, keepdims=True) for each in emissions]
        else:
            found = [
                hmm_posteriors(each, code[:, :, 0] > 0, jumps) for each, code in zip(emissions, codes, strict=True)
            ]
            posteriors, jumps = [each for each, _ in found], 1 + np.sum([each for _, each in found], 0)
        counts = np.bincount(cells, np.concatenate([each.ravel() for each in posteriors])) * ~is_padding + _PRIOR
        table = np.where(is_padding, 1, np.exp(digamma(counts) - digamma(np.bincount(words, counts))[words]))
    links: dict[int, Links] = {}
    for members, posterior in zip(buckets.values(), posteriors, strict=True):
        for number, best in zip(members, posterior.argmax(2).tolist(), strict=True):
            links[number] = {(i - 1, j) for j, i in enumerate(best[: len(emitted[number])]) if i}
    return [links[number] for number in range(len(given))]


def hmm_posteriors(emissions: Array, is_word: NDArray[np.bool_], jumps: Array) -> tuple[Array, Array]:
    """Forward-backward, where a step either jumps to a given word or lets the null word emit and stays in place.

    Emissions [N, J, 1 + I], the null word's first and 1 at padding, give the posterior of each link in the same shape,
    and the expected count of each jump. State 0 is the place before the first word.
    """
    count, length, states = emissions.shape
    kinds = (np.arange(states) - np.arange(states)[:, None]).clip(-_LONGEST_JUMP, _LONGEST_JUMP) + _LONGEST_JUMP
    moves = jumps[kinds] * (np.arange(states) > 0)
    for is_far in (kinds == 0, kinds == 2 * _LONGEST_JUMP):  # longer jumps share the probability of the longest
        moves /= np.maximum(is_far * is_far.sum(1, keepdims=True), 1)
    moves *= (1 - _NULL) / moves.sum(1, keepdims=True)
    null = _NULL * emissions[:, :, :1]
    before, arrived, scales = np.empty_like(emissions), np.empty_like(emissions), np.empty_like(null)
    forward = np.eye(1, states).repeat(count, 0)
    for j in range(length):
        before[:, j], arrived[:, j] = forward, forward @ moves * emissions[:, j]
        forward = arrived[:, j] + forward * null[:, j]
        scales[:, j] = forward.sum(1, keepdims=True)
        forward /= scales[:, j]
    after, backward = np.empty_like(emissions), np.ones((count, states))
    for j in reversed(range(length)):
        after[:, j] = backward / scales[:, j]
        backward = (after[:, j] * emissions[:, j]) @ moves.T + after[:, j] * null[:, j]
    posteriors = arrived * after
    posteriors[:, :, 0] = 1 - posteriors.sum(2)
    expected = before[is_word].T @ (after * emissions)[is_word] * moves
    return posteriors, np.bincount(kinds.ravel(), expected.ravel(), len(jumps)).astype(float)
