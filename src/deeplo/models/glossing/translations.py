"""What the free translations of the training sentences say about glosses."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray
from rapidfuzz.distance import Prefix

from deeplo.core.text import leipzig

MOST_WORDS = 200
"""Of a longer translation, only the start is read."""
SHARED_START = 3
LONGEST_ENDING = 4

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")


@lru_cache(1 << 16)
def words_of(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text)[:MOST_WORDS])


@lru_cache(1 << 16)
def lexical_words(gloss: str) -> tuple[str, ...]:
    """The words of a gloss that a translation might have: `go` and `out` in `go.out.PST`."""
    return tuple(word.lower() for word in words_of(gloss) if not leipzig.is_grammatical(word))


@lru_cache(1 << 18)
def endings(word: str, lemma: str) -> tuple[str, str] | None:
    """What is left of each after their shared start, if the word could be a form of the lemma."""
    shared = Prefix.similarity(word, lemma)
    is_close = shared >= SHARED_START and len(word) - shared <= LONGEST_ENDING and len(lemma) - shared <= 1
    return (word[shared:], lemma[shared:]) if is_close or word == lemma else None


@lru_cache(1 << 14)
def echoes(translation: str, glosses: frozenset[str]) -> tuple[tuple[str, str], ...]:
    """Each word of the translation that is a form of a word in the glosses, with that word."""
    lemmas = sorted({lemma for gloss in glosses for lemma in lexical_words(gloss)})
    words = dict.fromkeys(words_of(translation.lower()))
    return tuple((word, lemma) for word in words for lemma in lemmas if word[0] == lemma[0] and endings(word, lemma))


class Translations:
    """How often each gloss and each word of a translation share a sentence, and which words turn into glosses."""

    def __init__(self, sentences: Sequence[tuple[str, frozenset[str]]]) -> None:
        """Count sentences, each given as its translation and the glosses of its morphs."""
        sentences = [sentence for sentence in sentences if sentence[0]]
        self.size = len(sentences)
        texts = [dict.fromkeys(words_of(translation.lower())) for translation, _ in sentences]
        self.counts = Counter(word for words in texts for word in words)
        self.lemmas = {lemma for gloss in set().union(*(own for _, own in sentences)) for lemma in lexical_words(gloss)}
        pairs = Counter(pair for sentence in sentences for pair in echoes(*sentence))
        self.echoed: Counter[str] = Counter()
        """For each word, the number of sentences in whose glosses it returns."""
        for (word, _), count in pairs.items():
            self.echoed[word] += count
        changes = Counter(change for pair in pairs if (change := endings(*pair)) and change[0])
        with_ending = Counter(word[-n:] for word in self.echoed for n in range(1, LONGEST_ENDING + 1))
        self.changes = {change: count / (with_ending[change[0]] + 1) for change, count in changes.most_common(12)}
        """The commonest changes of ending from a word to its gloss, such as -ies to -y, and how often each applies."""

        self._word_ids, words = _incidence(texts)
        self._gloss_ids, glosses = _incidence([sorted(own) for _, own in sentences])
        both = (glosses.T @ words).tocoo()
        both.data = 2 * (both.data - 0.5) / (glosses.sum(0)[both.row] + words.sum(0)[both.col] + 1)
        self._dice = both.tocsr()
        self._dice.sort_indices()
        self._strongest = self._dice.max(1).toarray().ravel()

    def association(self, glosses: Iterable[str], words: Iterable[str]) -> NDArray[np.float64]:
        """Dice's coefficient, discounted for rare pairs. The shape is [glosses, words]."""
        rows = [self._gloss_ids.get(gloss, 0) for gloss in glosses]
        return self._dice[rows][:, [self._word_ids.get(word, 0) for word in words]].toarray()

    def strongest(self, gloss: str) -> float:
        """The gloss's association with the word that it goes with most."""
        return self._strongest[self._gloss_ids.get(gloss, 0)]


def _incidence(rows: Sequence[Collection[str]]) -> tuple[dict[str, int], Any]:
    """Numbers for the items, and a sparse matrix [rows, items]. Column 0 is empty, and stands for unseen items."""
    from scipy.sparse import csr_array

    ids: dict[str, int] = {}
    columns = [ids.setdefault(item, len(ids) + 1) for row in rows for item in row]
    ends = np.cumsum([0, *map(len, rows)])
    return ids, csr_array((np.ones(len(columns)), np.array(columns, int), ends), (len(rows), len(ids) + 1))
