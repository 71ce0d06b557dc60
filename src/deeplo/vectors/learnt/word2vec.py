"""Word vectors from unlabelled text: skip-gram with negative sampling (Mikolov et al. 2013), trained by gensim."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import ClassVar

import numpy as np

from deeplo.core.errors import require, require_at_least
from deeplo.core.events import Progress
from deeplo.core.learner import Context, Data
from deeplo.core.system.files import hash_of
from deeplo.core.system.libraries import library_version
from deeplo.core.vectors.table import Vectors
from deeplo.vectors.corpus import distinct_texts, pieces_of, warn_without_pool
from deeplo.vectors.source import VectorSource
from deeplo.vectors.tables import converted_once, rescale

_TOKENS_TO_READ = 1_000_000
_FEWEST_EPOCHS = 5
_MOST_EPOCHS = 50
_TOKENS_WORTH_CACHING = 200_000
_LONGEST_TEXT = 10_000  # gensim ignores the rest


@dataclass(frozen=True, kw_only=True)
class Word2Vec(VectorSource):
    """Learns from the pool and the training inputs, in lower case, on one thread so that a seed gives one table.

    A small corpus needs many passes, so by default there are enough `epochs` to read a million tokens, from 5 to 50.
    """

    libraries: ClassVar[tuple[str, ...]] = ("gensim.models",)

    dimension: int = 100
    window: int = 5
    min_count: int = 1
    epochs: int | None = None

    def __post_init__(self) -> None:
        require_at_least(1, dimension=self.dimension, window=self.window, min_count=self.min_count, epochs=self.epochs)

    def vectors(self, data: Data, context: Context) -> Vectors:
        warn_without_pool("word2vec", data, context)
        return self.learn(distinct_texts(data), context)

    def learn(self, texts: Sequence[Sequence[str]], context: Context) -> Vectors:
        """Train on the given texts, keeping their case. Unless the corpus is tiny, the table is cached."""
        tokens = sum(map(len, texts))
        epochs = self.epochs or min(max(_TOKENS_TO_READ // max(tokens, 1), _FEWEST_EPOCHS), _MOST_EPOCHS)
        if tokens * epochs < _TOKENS_WORTH_CACHING:
            return self._trained(texts, epochs, context)
        key = ["word2vec", library_version("gensim"), astuple(self), context.seed, hash_of(texts)]
        return converted_once(key, lambda: (self._trained(texts, epochs, context), ()), context)

    def _trained(self, texts: Sequence[Sequence[str]], epochs: int, context: Context) -> Vectors:
        from gensim import models

        rng = context.rng("word2vec")
        pieces = [list(piece) for piece in pieces_of(texts, _LONGEST_TEXT)]
        rng.shuffle(pieces)
        settings = {"vector_size": self.dimension, "window": self.window, "min_count": self.min_count}
        model = models.Word2Vec(sg=1, workers=1, seed=rng.getrandbits(31), **settings)
        model.build_vocab(pieces)
        require(len(model.wv), f"No word occurs {self.min_count} times. Lower min_count, or give more text.")
        rates = np.linspace(model.alpha, model.min_alpha, epochs + 1)
        for epoch in range(epochs):
            model.train(
                pieces, total_examples=len(pieces), epochs=1, start_alpha=rates[epoch], end_alpha=rates[epoch + 1]
            )
            context.emit(Progress("word2vec epoch", epoch + 1, epochs))
        return Vectors(model.wv.index_to_key, rescale(model.wv.vectors))
