"""TF-IDF vectors over word and character n-grams. SciPy is imported with this module, so import it on use."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from deeplo.models.classification.ngrams import character_ngrams, word_ngrams, words_of

Unit = Literal["words", "characters"]
_TEXTS_AT_A_TIME = 50_000


class NgramWeights:
    """x_g = (1 + log count_g) · idf_g, scaled to length 1, for the n-grams g of one unit, in lower case.

    idf_g = 1 + log((1 + N) / (1 + N_g)), where N_g of the N training texts have g.
    """

    def __init__(self, unit: Unit, longest: int, ngrams: Sequence[str], idf: ArrayLike) -> None:
        self.unit = unit
        self.longest = longest
        self.ngrams = ngrams
        self.idf = np.asarray(idf, np.float32)
        self._columns = {ngram: column for column, ngram in enumerate(ngrams)}

    @classmethod
    def fit(cls, unit: Unit, longest: int, texts: Sequence[str], most: int) -> tuple[Self, sparse.csr_array]:
        """Keep the `most` n-grams that occur in the most texts. Return their weights and the texts' vectors."""
        columns: defaultdict[str, int] = defaultdict(count().__next__)
        counts = _ngram_counts(unit, longest, texts, columns)
        frequencies = np.bincount(counts.indices, minlength=len(columns))
        kept = np.sort(np.argsort(-frequencies, kind="stable")[:most])
        ngrams = list(columns)
        idf = 1 + np.log((1 + len(texts)) / (1 + frequencies[kept]))
        weights = cls(unit, longest, [ngrams[column] for column in kept], idf)
        return weights, weights._weighted(counts if len(kept) == len(ngrams) else counts[:, kept])

    def vectors(self, texts: Sequence[str]) -> sparse.csr_array:
        """Return the texts' vectors, [texts, n-grams]. A text with no known n-gram is all zeros."""
        return self._weighted(_ngram_counts(self.unit, self.longest, texts, self._columns))

    def as_json(self) -> dict[str, object]:
        return {"unit": self.unit, "longest": self.longest, "ngrams": self.ngrams, "idf": self.idf.tolist()}

    def _weighted(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Turn counts into TF-IDF in place. It works in blocks, to keep temporary arrays small on a large corpus."""
        counts.sum_duplicates()
        for start in range(0, counts.shape[0], _TEXTS_AT_A_TIME):
            block = counts[start : start + _TEXTS_AT_A_TIME]
            block.data = (1 + np.log(block.data)) * self.idf[block.indices]
            lengths = np.repeat(np.sqrt(block.power(2).sum(axis=1)), np.diff(block.indptr))
            counts.data[counts.indptr[start] :][: block.nnz] = block.data / lengths
        return counts


def side_by_side(blocks: Sequence[sparse.csr_array]) -> sparse.csr_array:
    return sparse.hstack(blocks, format="csr")


def _ngram_counts(unit: Unit, longest: int, texts: Sequence[str], columns: Mapping[str, int]) -> sparse.csr_array:
    if unit == "words":
        return _counts((word_ngrams(words_of(text.lower()), longest) for text in texts), columns)
    # Each distinct chunk is cut into n-grams once: [texts, chunks] times [chunks, n-grams].
    chunks: defaultdict[str, int] = defaultdict(count().__next__)
    by_text = _counts((text.lower().split() for text in texts), chunks)
    return by_text @ _counts((character_ngrams(chunk, longest) for chunk in chunks), columns)


def _counts(rows: Iterable[list[str]], columns: Mapping[str, int]) -> sparse.csr_array:
    """Count each item in each row. If `columns` is a defaultdict, new items get columns; otherwise they are skipped."""
    found, ends = array("i"), array("i", [0])
    for items in rows:
        if isinstance(columns, defaultdict):
            found.extend(map(columns.__getitem__, items))
        else:
            found.extend([columns[item] for item in items if item in columns])
        ends.append(len(found))
    ones = np.ones(len(found), np.float32)
    counts = sparse.csr_array((ones, np.array(found), np.array(ends)), shape=(len(ends) - 1, len(columns)))
    counts.sum_duplicates()
    return counts
