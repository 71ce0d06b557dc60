"""Viterbi and forward-backward (Rabiner 1989) for many sentences at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Positions = NDArray[np.intp]


class Decoded(NamedTuple):
    """`tags` [words] has the best paths, `confidences` [sentences] their probabilities; `marginals` is [words, K]."""

    tags: Positions
    confidences: Array
    marginals: Array


def decode(emissions: Array, transitions: Array, lengths: Sequence[int]) -> Decoded:
    """Decode sentences with p(y) ∝ exp Σ_t (`emissions`[t, y_t] + `transitions`[y_t-1, y_t]).

    `emissions` is [words, K], with the sentences one after another. Each step takes the next word of every sentence
    that has one. The longest sentences come first, so those that go on are a prefix of the step before.
    """
    sizes = np.array(lengths)
    longest_first = np.argsort(-sizes, kind="stable")
    starts = (np.cumsum(sizes) - sizes)[longest_first]
    steps = [starts[: np.count_nonzero(sizes > step)] + step for step in range(sizes.max())]
    emissions = emissions - emissions.max(axis=1, keepdims=True)
    tags = _best_paths(emissions, transitions, steps)
    marginals, scales = _marginals(np.exp(emissions), np.exp(transitions), steps)
    logs = emissions[np.arange(len(tags)), tags] - np.log(scales)
    for step in steps[1:]:
        logs[step] += transitions[tags[step - 1], tags[step]]
    totals = np.bincount(np.repeat(np.arange(len(sizes)), sizes), logs, len(sizes))
    return Decoded(tags, np.exp(totals).clip(max=1), marginals.clip(max=1))


def _best_paths(emissions: Array, transitions: Array, steps: Sequence[Positions]) -> Positions:
    """Going back, each best predecessor is found again, which is cheaper than storing one for every tag."""
    best = emissions.copy()
    for step in steps[1:]:
        best[step] += (best[step - 1].T[:, None, :] + transitions[:, :, None]).max(axis=0).T
    tags = best.argmax(axis=1)
    for step in reversed(steps[1:]):
        tags[step - 1] = (best[step - 1] + transitions.T[tags[step]]).argmax(axis=1)
    return tags


def _marginals(emissions: Array, transitions: Array, steps: Sequence[Positions]) -> tuple[Array, Array]:
    """Return p(y_t) [words, K], and scales [words] whose product over a sentence is its normaliser."""
    forward, backward, scales = emissions.copy(), np.ones_like(emissions), np.empty(len(emissions))
    for number, step in enumerate(steps):
        scores = forward[step] * (forward[step - 1] @ transitions) if number else forward[step]
        scales[step] = scores.sum(axis=1)
        forward[step] = scores / scales[step, None]
    for step in reversed(steps[1:]):
        backward[step - 1] = (backward[step] * emissions[step] / scales[step, None]) @ transitions.T
    return forward * backward, scales
