"""A Kneser-Ney model for each class, all scored at once. SciPy is imported with this module, so import it on use."""

from collections.abc import Mapping, Sequence
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from deeplo.models.language.kneser_ney import END, KneserNey, Symbol

_VALUES_AT_A_TIME = 1 << 18
_UNSEEN = 0
_NO_HISTORY = 1


class ClassNgrams:
    """One n-gram model for each class. They share a vocabulary, or a small class would favour unknown words.

    Their tables are the columns of two sparse matrices, with a row for each n-gram that any of them has.
    """

    def __init__(self, corpora: Sequence[Sequence[Sequence[Symbol]]], order: int) -> None:
        """Train on `corpora`, which holds the sequences of each class."""
        self.order = order
        self._floor = 1 / (len({symbol for corpus in corpora for sequence in corpus for symbol in sequence}) + 2)
        self._rows: dict[tuple[Symbol, ...], int] = {(): _NO_HISTORY}
        shares, backoffs = zip(*(KneserNey.train(corpus, order).tables() for corpus in corpora), strict=True)
        for ngram in chain(*shares, *backoffs):
            self._rows.setdefault(ngram, len(self._rows) + 1)
        self._shares = self._matrix(shares)
        # 1 - γ is stored to keep the matrix sparse, since γ is 1 for a history that a class never saw.
        self._withheld = self._matrix([{history: 1 - value for history, value in each.items()} for each in backoffs])

    def _matrix(self, tables: Sequence[Mapping[tuple[Symbol, ...], float]]) -> sparse.csr_array:
        rows = [self._rows[ngram] for table in tables for ngram in table]
        columns = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
        values = np.array([value for table in tables for value in table.values()], np.float32)
        return sparse.csr_array((values, (rows, columns)), shape=(len(self._rows) + 1, len(tables)))

    def log_probabilities(self, sequences: Sequence[Sequence[Symbol]]) -> NDArray[np.float32]:
        """Return log p(sequence), including its end, under each class's model: [sequences, classes]."""
        # One END closes a sequence and opens the next. No model has an n-gram that runs across it.
        stream = [*repeat(END, self.order), *(symbol for each in sequences for symbol in (*each, END))]
        ending_at = [np.full(len(stream) - self.order + 1, _NO_HISTORY)]
        for length in range(1, self.order + 1):
            ngrams = zip(*(stream[self.order - length + shift :] for shift in range(length)), strict=False)
            ending_at.append(np.fromiter(map(self._rows.get, ngrams, repeat(_UNSEEN)), np.intp))
        owners = np.repeat(np.arange(len(sequences)), [len(each) + 1 for each in sequences])

        totals = np.zeros((len(sequences), self._shares.shape[1]), np.float32)
        step = max(_VALUES_AT_A_TIME // totals.shape[1], 1)
        for start in range(0, len(owners), step):
            probabilities = np.float32(self._floor)
            for length in range(1, self.order + 1):
                histories, ngrams_here = ending_at[length - 1][:-1], ending_at[length][1:]
                passed_on = 1 - self._withheld[histories[start : start + step]].toarray()
                probabilities = self._shares[ngrams_here[start : start + step]].toarray() + passed_on * probabilities
            present, firsts = np.unique(owners[start : start + step], return_index=True)
            totals[present] += np.add.reduceat(np.log(probabilities), firsts)
        return totals
