"""Skip-gram with negative sampling (Mikolov et al. 2013), continued from given vectors in minibatches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
Numbers = NDArray[np.intp]

NEGATIVES = 5
_NOISE_POWER = 0.75
_SUBSAMPLING = 1e-3
_DECAYS = (0.9, 0.999)
_EPSILON = 1e-8


class WindowBatch(NamedTuple):
    """Centre words [B], their `contexts` [B, 2 × window] with -1 for none, and `noise` words [K]."""

    centres: Numbers
    contexts: Numbers
    noise: Numbers


class SkipGram:
    """Minimises Σ_(w, c) [-log σ(v_w · u_c) - k E_n log σ(-v_w · u_n)] over the pairs of each batch, with lazy Adam.

    v are the `words`' vectors, which it changes in place. Published tables lack the contexts' vectors u, so these
    start at zero. Each word of a batch draws k noise words, and all of them together estimate E_n. Adam's steps are of
    like size whatever the batch, so small batches move the vectors further. It is written in NumPy since, with
    batches of ten words, nearly all of torch's time would be overhead.
    """

    def __init__(self, words: Matrix, learning_rate: float) -> None:
        self.words = words
        self.contexts = np.zeros_like(words)
        self._optimizers = LazyAdam(self.words, learning_rate), LazyAdam(self.contexts, learning_rate)

    def step(self, batch: WindowBatch) -> float:
        """Update on a batch, and return its loss before that."""
        centres, of_centre = _distinct(batch.centres)
        is_pair = batch.contexts >= 0
        contexts, of_context = _distinct(np.concatenate([batch.contexts[is_pair], batch.noise]))
        # How often each distinct centre has each distinct context, truly and as noise.
        shape = len(centres), len(contexts)
        of_pair, of_noise = of_centre.repeat(is_pair.sum(1)), of_context[-len(batch.noise) :]
        true = np.bincount(of_pair * shape[1] + of_context[: len(of_pair)], minlength=shape[0] * shape[1])
        true = true.reshape(shape).astype(np.float32)
        noise = true.sum(1)[:, None] * np.bincount(of_noise, minlength=shape[1]).astype(np.float32)
        noise *= NEGATIVES / len(of_noise)

        v, u = self.words[centres], self.contexts[contexts]
        scores = np.clip(v @ u.T, -30, 30)
        against = 1 + np.exp(-scores)
        errors = (true + noise) / against - true
        self._optimizers[0].step(centres, errors @ u)
        self._optimizers[1].step(contexts, errors.T @ v)
        return float(np.vdot(true + noise, np.log(against)) + np.vdot(noise, scores))


class LazyAdam:
    """Adam (Kingma and Ba 2015) that touches only the rows that have a gradient, as torch's `SparseAdam` does."""

    def __init__(self, weights: Matrix, learning_rate: float) -> None:
        self.weights = weights
        self.learning_rate = learning_rate
        self._means, self._squares = np.zeros_like(weights), np.zeros_like(weights)
        self._steps = 0

    def step(self, rows: Numbers, gradient: Matrix) -> None:
        self._steps += 1
        first, second = _DECAYS
        self._means[rows] = mean = first * self._means[rows] + (1 - first) * gradient
        self._squares[rows] = square = second * self._squares[rows] + (1 - second) * gradient * gradient
        rate = self.learning_rate * (1 - second**self._steps) ** 0.5 / (1 - first**self._steps)
        self.weights[rows] -= rate * mean / (np.sqrt(square) + _EPSILON)


class Windows:
    """Makes batches from numbered texts. Each epoch subsamples common words and draws window sizes up to `window`."""

    def __init__(self, texts: Sequence[Sequence[int]], window: int) -> None:
        self._words = np.array([word for text in texts for word in text], np.intp)
        self._texts = np.arange(len(texts)).repeat([len(text) for text in texts])
        self._offsets = np.array([offset for offset in range(-window, window + 1) if offset])
        counts = np.bincount(self._words)
        self._noise = counts**_NOISE_POWER / (counts**_NOISE_POWER).sum()
        rarity = _SUBSAMPLING * len(self._words) / counts[self._words]
        self._chances = np.sqrt(rarity) + rarity

    def batches(self, size: int, rng: np.random.Generator) -> Iterator[WindowBatch]:
        """Yield one epoch's batches, in random order."""
        is_kept = rng.random(len(self._words)) < self._chances
        words, texts = self._words[is_kept], self._texts[is_kept]
        order, size = rng.permutation(len(words)), min(size, max(len(words), 1))
        reaches = rng.integers(1, self._offsets[-1] + 1, len(words))
        noises = rng.choice(len(self._noise), (-(-len(words) // size), NEGATIVES * size), p=self._noise)
        for start, noise in zip(range(0, len(words), size), noises, strict=True):
            at = order[start : start + size, None]
            around = at + self._offsets
            inside = around.clip(0, len(words) - 1)
            is_near = (around == inside) & (texts[inside] == texts[at]) & (abs(self._offsets) <= reaches[at])
            yield WindowBatch(words[at[:, 0]], np.where(is_near, words[inside], -1), noise)


def _distinct(numbers: Numbers) -> tuple[Numbers, Numbers]:
    """`np.unique` with its inverse, in a third of the time on a few dozen numbers."""
    distinct = np.array(sorted(set(numbers.tolist())))
    return distinct, distinct.searchsorted(numbers)
