"""Tables of word vectors."""

import copy
import functools
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from deeplo.core.system.files import write_json
from deeplo.core.system.libraries import require_library

LONGEST_SUFFIX = 4
MIXTURE = "mixture.json"
_SAMPLED_ROWS = 4096


class Vectors:
    """A table of word vectors that never changes. `matrix` [words, dimension] has a row for each of `words`.

    `aliases` are further words, each with the number of the row that it shares. `suffixes` is a table of endings in
    lower case, the empty one included, for the words that this one does not cover.

    >>> Vectors(["cat", "dog"], np.eye(2), aliases={"puppy": 1}).lookup(["Cat", "puppy", "emu"]).tolist()
    [[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]]
    """

    def __init__(
        self,
        words: Sequence[str],
        matrix: NDArray[np.floating],
        aliases: Mapping[str, int] | None = None,
        suffixes: "Vectors | None" = None,
    ) -> None:
        if matrix.ndim != 2 or len(words) != len(matrix):
            raise ValueError(f"{len(words)} words need a matrix with as many rows, not one of shape {matrix.shape}")
        self.words = words
        self.matrix = matrix
        self.aliases = aliases or {}
        self.suffixes = suffixes
        self._rows = {word: row for row, word in enumerate(words)}
        self._rows.update(self.aliases)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Copies of a network share its table, which can be far larger than its weights."""
        return self

    @property
    def dimension(self) -> int:
        return self.matrix.shape[1]

    @functools.cached_property
    def typical_length(self) -> float:
        return typical_length(self.matrix)

    def vocabulary(self) -> Iterable[str]:
        """Return the whole words that the table lists, in order."""
        return self._rows

    def covers(self, word: str) -> bool:
        """Whether the word, or its lower case, has a vector of its own. One that is guessed from its ending is not."""
        return word in self._rows or word.lower() in self._rows

    def lookup(self, words: Sequence[str]) -> NDArray[np.float32]:
        """Return [words, dimension]: each word's row, or that of its lower case or longest suffix, or zeros."""
        found = np.zeros((len(words), self.dimension), np.float32)
        for index, word in enumerate(words):
            if (vector := self._vector(word)) is not None:
                found[index] = vector
        return found

    def _vector(self, word: str) -> NDArray[np.floating] | None:
        if (row := self._rows.get(word, self._rows.get(word.lower()))) is not None:
            return self.matrix[row]
        if self.suffixes is None:
            return None
        return self.suffixes._vector(next(filter(self.suffixes.covers, suffixes_of(word.lower())), ""))

    def with_rows(self, words: Sequence[str], matrix: NDArray[np.floating]) -> "Vectors":
        """Return a copy in which `words` have the rows of `matrix`, and other words keep their vectors."""
        table = copy.copy(self)
        aliases = {**self.aliases, **{word: row for row, word in enumerate(words, len(self.words))}}
        Vectors.__init__(table, [*self.words, *words], np.concatenate([self.matrix, matrix]), aliases, self.suffixes)
        return table

    def save(self, folder: Path) -> None:
        folder.mkdir()
        write_json(folder / "words.json", list(self.words))
        np.save(folder / "matrix.npy", self.matrix, allow_pickle=False)
        if self.aliases:
            write_json(folder / "aliases.json", self.aliases)
        if self.suffixes is not None:
            self.suffixes.save(folder / "suffixes")


class SubwordVectors(Vectors):
    """A word's vector is the mean of its pieces' rows. A piece that stands for no text has a row of zeros.

    `words` are the pieces, in the order of their numbers; `tokenizer` is JSON, as the tokenizers library writes it.
    `aliases` are whole words, which are not split.
    """

    def __init__(
        self,
        words: Sequence[str],
        matrix: NDArray[np.floating],
        tokenizer: str,
        aliases: Mapping[str, int] | None = None,
    ) -> None:
        require_library("tokenizers")
        from tokenizers import Tokenizer

        super().__init__(words, matrix, aliases)
        self.tokenizer = tokenizer
        splitter = Tokenizer.from_str(tokenizer)
        # To a byte-level tokenizer, only a space marks the start of a word.
        self._pieces = functools.lru_cache(1 << 16)(
            lambda word: splitter.encode(f" {word}", add_special_tokens=False).ids
        )

    def vocabulary(self) -> Iterable[str]:
        return self.aliases

    def covers(self, word: str) -> bool:
        return self._vector(word) is not None

    def _vector(self, word: str) -> NDArray[np.floating] | None:
        if (row := self.aliases.get(word, self.aliases.get(word.lower()))) is not None:
            return self.matrix[row]
        rows = self.matrix[self._pieces(word)]
        known = rows[rows.any(axis=1)]
        return known.mean(axis=0) if len(known) else None

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / "tokenizer.json").write_text(self.tokenizer, encoding="utf-8")


def suffixes_of(word: str) -> list[str]:
    """List the endings that a word backs off to, from the longest to the empty one."""
    return [word[start:] for start in range(max(len(word) - LONGEST_SUFFIX, 0), len(word) + 1)]


def typical_length(matrix: NDArray[np.floating]) -> float:
    """Return the median length of a sample of the non-zero rows, or 1 if there are none."""
    lengths = np.linalg.norm(matrix[:: len(matrix) // _SAMPLED_ROWS + 1].astype(np.float64), axis=1)
    return float(np.median(lengths[lengths > 0])) if lengths.any() else 1.0
