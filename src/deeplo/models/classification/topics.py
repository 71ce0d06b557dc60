"""TF-IDF with latent semantic analysis of a whole corpus (Deerwester et al. 1990). This imports SciPy."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from deeplo.core.examples import duplicate_group
from deeplo.models.classification.tfidf_features import NgramWeights, side_by_side

TOPIC_WEIGHT = 2.0
"""How much longer a topic's feature is made, so that the penalty restrains it less than a single n-gram."""
_MOST_TEXTS = 10_000


@dataclass(frozen=True, eq=False)
class Topics:
    """The n-grams of a corpus, and its leading right singular vectors as `directions`, [n-grams, topics]."""

    blocks: Sequence[NgramWeights]
    directions: NDArray[np.float32]

    def ngram_vectors(self, texts: Sequence[str]) -> sparse.csr_array:
        return side_by_side([block.vectors(texts) for block in self.blocks])


def topics_of(
    texts: Iterable[str], count: int, word_ngrams: int = 2, char_ngrams: int = 4, most: int = 200_000
) -> Topics:
    """Analyse a fixed sample of the distinct texts. Their order does not matter, so all folds share one analysis."""
    sample = sorted(set(texts), key=duplicate_group)[:_MOST_TEXTS]
    return _analysed(tuple(sample), count, word_ngrams, char_ngrams, most)


@functools.lru_cache(maxsize=1)
def _analysed(texts: tuple[str, ...], count: int, word_ngrams: int, char_ngrams: int, most: int) -> Topics:
    from sklearn.utils.extmath import randomized_svd

    words, by_word = NgramWeights.fit("words", word_ngrams, texts, most)
    characters, by_character = NgramWeights.fit("characters", char_ngrams, texts, most)
    vectors = side_by_side([by_word, by_character])
    shared = np.flatnonzero(np.bincount(vectors.indices) > 1)
    directions = np.zeros((vectors.shape[1], min(count, len(texts), len(shared))), np.float32)
    if directions.size:
        directions[shared] = randomized_svd(vectors[:, shared], directions.shape[1], n_iter=3, random_state=0)[2].T
    return Topics([words, characters], directions)
