"""The word pairs that link two texts, and measures of how close their vectors become."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from deeplo.core.errors import Notice, require
from deeplo.core.events import Listing, Measure, Point
from deeplo.core.learner import Context, Data, Export
from deeplo.core.needs import DICTIONARY, TEST_DICTIONARY
from deeplo.core.vectors.table import Vectors
from deeplo.strategies.vectors.adapted_vectors import ADAPTED, EXPORTED, report_moves
from deeplo.tasks.language_modelling.forecast import UNKNOWN_ITEM
from deeplo.tasks.language_modelling.task import vocabulary_of
from deeplo.vectors.analysis.twins import Matrix, Pairs, cosines, rotated_onto, twin_measures
from deeplo.vectors.pretrained.formats import write_word2vec

MARKS = 2  # the unknown item and the end, which come first in both tables and are always pivots
_WORDS_LISTED = 20
_NEIGHBOURS_LISTED = 5


class Correspondence:
    """Holds the `pivots`, which training uses, and the test dictionary's pairs ("twins"), which are only scored."""

    def __init__(self, data: Data, most_pivots: int | None, rotates: bool, context: Context) -> None:
        self._data, self._rotates, self._context = data, rotates, context
        self._words = [[UNKNOWN_ITEM, *vocabulary_of(each.task, each.train)] for each in data.targets.values()]
        counts = Counter(word for example in data.main.train for word in example.input)
        self._counts = np.array([counts[word] for word in self._words[0]])
        self._history: dict[int, dict[str, float]] = {}

        marks = np.array([(row, row) for row in range(MARKS)])
        dictionary = data.resources.get(DICTIONARY)
        known = self._rows(dictionary or ((word, word) for word in self._words[0]), marks)[:most_pivots]
        require(
            len(known),
            "No pair of dataset.dictionary has its first word in the training text's vocabulary and its second in the "
            "auxiliary text's. Check the order of the columns, and the case of the words."
            if dictionary
            else "The two texts have no recurring word in common. Give pairs of words as dataset.dictionary.",
        )
        if dictionary and len(known) < min(len(dictionary), most_pivots or len(dictionary)):
            message = f"{len(known):,} of the dictionary's {len(dictionary):,} pairs are used. The others repeat a word"
            context.emit(Notice(f"{message}, or have one that is too rare in its text, or is spelt otherwise there."))
        self.pivots: Pairs = np.concatenate([marks, known])
        self._twins = self._rows(data.resources.get(TEST_DICTIONARY, ()), self.pivots)
        if TEST_DICTIONARY in data.resources and not len(self._twins):
            message = "Every pair of dataset.test_dictionary has a pivot, or a word outside the vocabularies."
            context.emit(Notice(f"{message} Give it common words that are not pivots, or lower strategy.pivots."))

    def _rows(self, pairs: Iterable[tuple[str, str]], taken: Pairs) -> Pairs:
        """Return the row numbers of the pairs that both vocabularies hold, commonest first, using each word once."""
        first, second = (
            {word: row for row, word in enumerate(words) if row not in used}
            for words, used in zip(self._words, map(set, taken.T.tolist()), strict=True)
        )
        rows = [(first.pop(own), second.pop(other)) for own, other in pairs if own in first and other in second]
        return np.array(sorted(rows), np.int64).reshape(-1, 2)

    def _tables(self, networks: Mapping[str, Any]) -> tuple[Matrix, Matrix]:
        first, second = (network.table.detach().cpu().numpy() for network in networks.values())
        return first, rotated_onto(first, second, self.pivots) if self._rotates else second

    def _measures(self, first: Matrix, second: Matrix) -> dict[str, float]:
        return twin_measures(first, second, self._twins, self._counts[self._twins[:, 0]])

    def watch(self, per_cent: int, networks: Mapping[str, Any]) -> None:
        if len(self._twins):
            self._history[per_cent] = self._measures(*self._tables(networks))
            self._context.emit(Point("twins", per_cent, self._history[per_cent]))

    def conclude(self, networks: Mapping[str, Any]) -> dict[str, Any]:
        """Report on the trained networks, and return their tables as artifacts."""
        tables = self._tables(networks)
        measures: dict[str, float] = {"pivots": len(self.pivots) - MARKS}
        if len(self._twins):
            measures |= {"twins": len(self._twins)} | self._measures(*tables)
            measures["change in twin distance"] = measures["twin distance"] - self._history[0]["twin distance"]
            early = (each["twin is nearest"] for done, each in self._history.items() if 0 < done <= 100)
            measures["twin is nearest in epoch 1"] = fmean(early)
        for name, value in measures.items():
            self._context.emit(Measure(name, value))
        own, other = (Vectors(words[MARKS:], table[MARKS:]) for words, table in zip(self._words, tables, strict=True))
        self._list_nearest(own, other)
        report_moves(self._data, own, self._context)
        files = {EXPORTED: own, f"auxiliary_{EXPORTED}": other}
        exports = {name: Export(partial(write_word2vec, each.words, each)) for name, each in files.items()}
        return {ADAPTED: own, **exports}

    def _list_nearest(self, own: Vectors, other: Vectors) -> None:
        pivots = {self._words[0][row] for row in self.pivots[:, 0]}
        words = [word for word in own.words if word not in pivots and any(map(str.isalpha, word))][:_WORDS_LISTED]
        nearest = np.argsort(-cosines(own.lookup(words), other.matrix))[:, :_NEIGHBOURS_LISTED]
        rows = [[word, ", ".join(other.words[n] for n in row)] for word, row in zip(words, nearest, strict=True)]
        if rows:
            caption = "The commonest words that are not pivots, and their nearest in the auxiliary text, by cosine."
            self._context.emit(Listing("Nearest words across the texts", ["word", "nearest"], rows, caption))
