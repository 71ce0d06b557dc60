"""Word vectors from the texts that each word occurs in: latent semantic analysis (Deerwester et al. 1990)."""

import functools
from dataclasses import dataclass
from typing import ClassVar

from deeplo.core.errors import require, require_at_least
from deeplo.core.learner import Context, Data
from deeplo.core.vectors.table import Vectors
from deeplo.vectors.corpus import distinct_texts, pieces_of, warn_without_pool
from deeplo.vectors.source import VectorSource

_LONGEST_DOCUMENT = 100  # the words that only one document has all get one vector


@dataclass(frozen=True, kw_only=True)
class Lsa(VectorSource):
    """Learns from the pool and the training inputs, in lower case. A long text counts as several documents."""

    libraries: ClassVar[tuple[str, ...]] = ("scipy.sparse", "sklearn.utils.extmath", "sklearn.feature_extraction.text")

    dimension: int = 300

    def __post_init__(self) -> None:
        require_at_least(1, dimension=self.dimension)

    def vectors(self, data: Data, context: Context) -> Vectors:
        warn_without_pool("LSA", data, context)
        require(
            texts := tuple(pieces_of(distinct_texts(data), _LONGEST_DOCUMENT)),
            "There are no words to learn vectors from. Check the inputs.",
        )
        return _analysed(texts, self.dimension)


@functools.lru_cache(maxsize=1)  # rounds, and transductive folds, have the same texts
def _analysed(texts: tuple[tuple[str, ...], ...], dimension: int) -> Vectors:
    from deeplo.vectors.learnt.factorization import latent_semantics

    return latent_semantics(texts, dimension)
