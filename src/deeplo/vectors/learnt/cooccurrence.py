"""How often each word stands in each context, as sparse matrices [words, contexts]."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

_ENDING = 3
_FEWEST_WORDS_IN_A_TEXT = 1.5


class Texts:
    """Texts in lower case, as one array of word numbers with the number `len(words)` at each edge."""

    def __init__(self, texts: Iterable[Sequence[str]]) -> None:
        numbers: dict[str, int] = {}
        tokens = [-1]
        for text in texts:
            tokens += [*(numbers.setdefault(word.lower(), len(numbers)) for word in text), -1]
        self.words = list(numbers)
        self._edge = len(numbers)
        self._tokens = np.array(tokens) % (self._edge + 1)
        *counts, edges = np.bincount(self._tokens)
        self.counts = np.array(counts, np.float64)
        self.are_single_words = bool(self.counts.sum() < _FEWEST_WORDS_IN_A_TEXT * (edges - 1))

    def neighbours(self) -> sparse.csr_array:
        """Count each word's left and right neighbours, by their endings and, unless they occur once, as words."""
        pairs = zip(self.words, self.counts, strict=True)
        described = [[f"ending {word[-_ENDING:]}", *[f"word {word}"] * int(count > 1)] for word, count in pairs]
        features = incidence([*described, ["edge"]])[1]
        following = self._count(self._tokens[:-1], self._tokens[1:])
        return sparse.hstack([following.T @ features, following @ features], format="csr")[:-1]

    def within(self, window: int) -> sparse.csr_array:
        """Count the words that are at most `window` away from each word, on either side, in the same text."""
        texts = np.cumsum(self._tokens == self._edge)
        following = sparse.csr_array((self._edge + 1, self._edge + 1))
        for distance in range(1, min(window, np.bincount(texts).max()) + 1):
            together = texts[:-distance] == texts[distance:]
            following += self._count(self._tokens[:-distance][together], self._tokens[distance:][together])
        return (following + following.T)[:-1, :-1]

    def spellings(self) -> sparse.csr_array:
        """Count each word's character bigrams and trigrams, with its ends marked."""
        marked = (f"<{word}>" for word in self.words)
        return incidence(
            [[word[n : n + size] for size in (2, 3) for n in range(len(word) - size + 1)] for word in marked]
        )[1]

    def _count(self, first: np.ndarray, second: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((np.ones(len(first)), (first, second)), shape=(self._edge + 1, self._edge + 1))


def incidence(rows: Sequence[Sequence[str]], fewest: int = 1) -> tuple[list[str], sparse.csr_array]:
    """Return the items that occur at least `fewest` times, and their counts in each row, [rows, items]."""
    items = [item for item, count in Counter(item for row in rows for item in row).items() if count >= fewest]
    columns = {item: column for column, item in enumerate(items)}
    cells = [(number, columns[item]) for number, row in enumerate(rows) for item in row if item in columns]
    places = np.array(cells, np.int64).reshape(-1, 2).T
    return items, sparse.csr_array((np.ones(len(cells)), tuple(places)), shape=(len(rows), len(items)))
