"""A trigram hidden Markov model that guesses unknown words from their endings, after TnT (Brants 2000)."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from deeplo.core.errors import require, require_at_least, require_positive
from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.core.system.files import read_json, write_json
from deeplo.core.task import Task

Array = NDArray[np.float64]
Words = Sequence[tuple[str, int, int]]
Trigrams = Sequence[tuple[int, int, int, int]]

_MOST_TAGS = 150
_RARE = 10  # words seen at most this often stand for the unknown ones


@dataclass(frozen=True, kw_only=True)
class Hmm:
    """A trigram HMM tagger. The estimate from a shorter suffix counts as `backoff` observations."""

    longest_suffix: int = 5
    backoff: float = 2.0

    def __post_init__(self) -> None:
        require_at_least(0, longest_suffix=self.longest_suffix)
        require_positive(backoff=self.backoff)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return wrong_kind(task, "tagging") or Offers(probabilities=True)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        tags = sorted({tag for example in data.main.train for tag in example.label})
        require(len(tags) <= _MOST_TAGS, f"model=hmm is too slow for over {_MOST_TAGS} tags. Use model=crf.")
        numbers, edge = {tag: number for number, tag in enumerate(tags)}, len(tags)
        words: Counter[tuple[str, int]] = Counter()
        trigrams: Counter[tuple[int, int, int]] = Counter()
        for example in data.main.train:
            path = [numbers[tag] for tag in example.label]
            words.update(zip(example.input, path, strict=True))
            trigrams.update(zip([edge, edge, *path[:-1]], [edge, *path], [*path, edge], strict=True))
        word_rows, trigram_rows = [(*key, n) for key, n in words.items()], [(*key, n) for key, n in trigrams.items()]
        return Fit(HmmModel(tags, word_rows, trigram_rows, self.longest_suffix, self.backoff))


class HmmModel:
    """p(w, t) ∝ ∏_i p(t_i | t_i-2, t_i-1) p(t_i | w_i) / p(t_i). The state after the tags is the sentence's edge.

    Transitions mix trigrams, bigrams and unigrams by deleted interpolation. p(t | w) starts from the rare words of
    the same capitalisation, and is refined by each longer ending and then by the word itself:
    p_k(t) = (n_k(t) + b p_k-1(t)) / (n_k + b).
    """

    kind: ClassVar[str] = "hmm"

    def __init__(
        self, tags: Sequence[str], words: Words, trigrams: Trigrams, longest_suffix: int, backoff: float
    ) -> None:
        self._stored = {
            "tags": tags,
            "words": words,
            "trigrams": trigrams,
            "longest_suffix": longest_suffix,
            "backoff": backoff,
        }
        self.tags, self.longest_suffix, self.backoff = tuple(tags), longest_suffix, backoff
        self.transitions = _interpolated(trigrams, len(tags) + 1)
        self._words: defaultdict[str, Array] = defaultdict(lambda: np.zeros(len(tags)))
        for word, tag, count in words:
            self._words[word][tag] += count
        self._endings: defaultdict[tuple[bool, str], Array] = defaultdict(lambda: np.zeros(len(tags)))
        for word, counts in self._words.items():
            for ending in self._endings_of(word) if counts.sum() <= _RARE else ():
                self._endings[ending] += counts
        totals = np.sum(list(self._words.values()), axis=0)
        self._prior = totals / totals.sum()
        self.emissions = functools.lru_cache(maxsize=1 << 14)(self._emissions)

    def _endings_of(self, word: str) -> list[tuple[bool, str]]:
        return [
            (word[:1].isupper(), word[len(word) - size :]) for size in range(min(self.longest_suffix, len(word)) + 1)
        ]

    def _emissions(self, word: str) -> Array:
        shares = self._prior
        for counts in map(self._endings.get, self._endings_of(word)):
            if counts is not None:
                shares = (counts + self.backoff * shares) / (counts.sum() + self.backoff)
        if (own := self._words.get(word, self._words.get(word.lower()))) is not None:
            shares = (own + shares) / (own.sum() + 1)
        return np.append(shares / self._prior, 0.0)

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        for example in examples:
            yield self._tag([self.emissions(word) for word in example.input])

    def _tag(self, emissions: Sequence[Array]) -> Prediction:
        """Run Viterbi and forward-backward over pairs of tags [previous, current], rescaling both at each step."""
        ending = self.transitions[:, :, -1]
        forward = np.zeros(ending.shape)
        forward[-1, -1] = 1
        best, forwards, pointers = forward, [], []
        for emission in emissions:
            forward = np.einsum("ab,abc->bc", forward, self.transitions) * emission
            paths = best[:, :, None] * self.transitions
            pointers.append(paths.argmax(0))
            best, forward = paths.max(0) * emission / forward.sum(), forward / forward.sum()
            forwards.append(forward)
        path = [int(tag) for tag in np.unravel_index((best * ending).argmax(), ending.shape)[::-1]]
        backward, marginals = ending, []
        for forward_here, emission, pointer in zip(forwards[::-1], emissions[::-1], pointers[::-1], strict=True):
            path.append(int(pointer[path[-1], path[-2]]))
            joint = (forward_here * backward).sum(0)[:-1]
            marginals.append(joint / joint.sum())
            backward = np.einsum("abc,bc->ab", self.transitions, backward * emission)
            backward /= backward.sum()
        confidence = min(float((best * ending).max() / (forward * ending).sum()), 1.0)
        tags = tuple(self.tags[tag] for tag in path[len(emissions) - 1 :: -1])
        return Prediction(tags, confidence, self.tags, np.array(marginals[::-1]))

    def save(self, folder: Path) -> None:
        write_json(folder / "counts.json", self._stored)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**read_json(folder / "counts.json"))


def _interpolated(trigrams: Trigrams, states: int) -> Array:
    """p(c | a, b), [states, states, states]. Each trigram votes for the order that predicts it best without it."""
    counts = np.zeros((states,) * 3)
    for a, b, c, count in trigrams:
        counts[a, b, c] = count
    orders = [np.broadcast_to(each, counts.shape) for each in (counts.sum((0, 1)), counts.sum(0), counts)]
    totals = [order.sum(2, keepdims=True) for order in orders]
    held_out = [(order - 1) / np.maximum(total - 1, 1) for order, total in zip(orders, totals, strict=True)]
    votes = 1 + np.bincount(np.argmax(held_out, axis=0).ravel(), counts.ravel(), minlength=3)
    mixed = np.sum(
        [vote * order / np.maximum(total, 1) for vote, order, total in zip(votes, orders, totals, strict=True)], 0
    )
    return mixed / mixed.sum(2, keepdims=True)
