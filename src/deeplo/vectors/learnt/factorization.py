"""From counts of contexts to vectors for words and for their suffixes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.utils.extmath import randomized_svd

from deeplo.core.vectors.table import Vectors, suffixes_of
from deeplo.vectors.learnt.cooccurrence import Texts, incidence
from deeplo.vectors.tables import TYPICAL_LENGTH

_CONTEXT_SMOOTHING = 0.75
_FEWEST_WORDS_WITH_A_SUFFIX = 2
_SHORTER_SUFFIX_WEIGHT = 3  # in words


def factorized(texts: Texts, contexts: sparse.csr_array, dimension: int, suffix_weight: float = 0) -> Vectors:
    """The rows of U √Σ, where U Σ Vᵀ ≈ PPMI of `contexts` [words, contexts]; centred, and all of one length.

    Each suffix gets a row from the contexts of the words that end in it, and is smoothed towards the next shorter
    suffix. A word is smoothed towards its longest suffix, which counts as `suffix_weight` occurrences.
    """
    endings = [suffixes_of(word) for word in texts.words]
    suffixes, has_suffix = incidence(endings, _FEWEST_WORDS_WITH_A_SUFFIX)
    if not suffixes or not contexts.nnz:
        return Vectors(texts.words, np.zeros((len(texts.words), dimension), np.float32))
    # An unknown word is a rare one, so common words are given less weight in their suffix's row.
    of_suffixes = has_suffix.T @ (sparse.diags_array(texts.counts**-0.5) @ contexts)
    rows = _unit(_reduced(ppmi(sparse.vstack([contexts, of_suffixes])), dimension))
    for_words, for_suffixes = rows[: len(texts.words)], rows[len(texts.words) :]

    numbers = {suffix: number for number, suffix in enumerate(suffixes)}
    words_with = has_suffix.sum(axis=0)
    for suffix in sorted(filter(None, suffixes), key=len):
        own, shorter = numbers[suffix], numbers[suffix[1:]]
        for_suffixes[own] = _blend(for_suffixes[own], words_with[own], for_suffixes[shorter], _SHORTER_SUFFIX_WEIGHT)
    longest = [next(numbers[suffix] for suffix in each if suffix in numbers) for each in endings]
    for_words = _blend(for_words, texts.counts[:, None], for_suffixes[longest], suffix_weight)

    centre = for_words.mean(axis=0)
    for_words, for_suffixes = (TYPICAL_LENGTH * _unit(each - centre) for each in (for_words, for_suffixes))
    return Vectors(texts.words, for_words, suffixes=Vectors(suffixes, for_suffixes))


def latent_semantics(texts: Sequence[Sequence[str]], dimension: int) -> Vectors:
    """The rows of U Σ, where U Σ Vᵀ ≈ the TF-IDF matrix [words, texts]; all of one length."""
    words, counts = incidence(texts)
    weighted = TfidfTransformer(sublinear_tf=True).fit_transform(counts.astype(np.float32))
    return Vectors(words, TYPICAL_LENGTH * _unit(_reduced(weighted.T, dimension, power=1)))


def ppmi(counts: sparse.sparray) -> sparse.csr_array:
    """max(0, log p(c | w) / p(c)), where p(c) ∝ count(c)^0.75 keeps rare contexts from scoring highest."""
    cells = sparse.coo_array(counts)
    of_contexts = cells.sum(axis=0) ** _CONTEXT_SMOOTHING
    expected = cells.sum(axis=1)[cells.row] * of_contexts[cells.col] / of_contexts.sum()
    scores = np.log(cells.data / expected).astype(np.float32)
    kept = scores > 0
    return sparse.csr_array((scores[kept], (cells.row[kept], cells.col[kept])), shape=cells.shape)


def _reduced(matrix: sparse.csr_array, dimension: int, power: float = 0.5) -> NDArray[np.float32]:
    """Return U Σ^power from a truncated SVD, padded with zeros if the matrix's rank is below `dimension`."""
    left, values, _ = randomized_svd(matrix, min(dimension, *matrix.shape), n_iter=4, random_state=0)
    return np.pad(left * values**power, [(0, 0), (0, dimension - len(values))])


def _blend(own: np.ndarray, weight: np.ndarray, prior: np.ndarray, prior_weight: float) -> NDArray[np.float32]:
    return ((weight * own + prior_weight * prior) / (weight + prior_weight)).astype(np.float32)


def _unit(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.float32(1e-6))
