"""A trained CRF. It is decoded with NumPy, since CRFsuite's tagger spends most of its time converting features."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain, count, repeat
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from scipy import sparse

from deeplo.core.errors import InputError
from deeplo.core.examples import MAIN, TOKEN_FEATURES, Example, Prediction
from deeplo.core.sampling import in_chunks
from deeplo.core.system.files import read_json, write_json
from deeplo.core.vectors.loading import load_vectors
from deeplo.core.vectors.table import Vectors
from deeplo.models.tagging.crf import features
from deeplo.models.tagging.crf.crfsuite_file import ChainWeights, read_weights
from deeplo.models.tagging.crf.decoding import Array, Positions, decode

_ONE_THREAD_AT_A_TIME = threading.Lock()  # for the remembered scores; one on the model would not pickle
_MOST_WORDS = 10_000
_MOST_REMEMBERED = 1_000_000  # words times tags
_MOST_PAIRS = 30_000_000  # words times pairs of tags, which bounds the memory of a step


class CrfModel:
    """`weights` is CRFsuite's file. Its labels are numbers into `labels`, since it cannot store every string."""

    kind: ClassVar[str] = "crf"

    def __init__(self, weights: bytes, labels: Sequence[str], vectors: Vectors | None) -> None:
        self.weights = weights
        self.labels = tuple(labels)
        self.vectors = vectors
        self._rows: dict[str | None, int] = {}
        self._scores = np.zeros((0, 0, 0))

    @cached_property
    def _chain(self) -> ChainWeights:
        return read_weights(self.weights)

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        for chunk in in_chunks(examples, min(_MOST_WORDS, _MOST_PAIRS // len(self.labels) ** 2)):
            lengths = [len(example.input) for example in chunk]
            numbers, confidences, marginals = decode(self._emissions(chunk), self._chain.transitions, lengths)
            tags = [self.labels[number] for number in numbers.tolist()]
            for end, length, confidence in zip(accumulate(lengths), lengths, confidences.tolist(), strict=True):
                own = slice(end - length, end)
                yield Prediction(tuple(tags[own]), confidence, self.labels, marginals[own])

    def _emissions(self, examples: Sequence[Example]) -> Array:
        """Sum the weights of `sentence_features`, [words, K]."""
        padded = [None, *chain.from_iterable((*example.input, None) for example in examples)]
        with _ONE_THREAD_AT_A_TIME:
            rows = self._rows_of(padded)
            at = np.flatnonzero(rows)
            emissions = self._scores[0, rows[at]]
            for role, offset in enumerate(features.NEIGHBOURS, 1):
                emissions += self._scores[role, rows[at + offset]]
        if any(TOKEN_FEATURES in example.features for example in examples):
            cues = [cue for example in examples for cue in features.cues(example)]
            emissions += self._summed(cues, [value for cue in cues for value in cue.values()])
        return emissions

    def _rows_of(self, words: Sequence[str | None]) -> Positions:
        """Return each word's row in `_scores`, after scoring those that are new. Row 0 is for None, a sentence's edge.

        `_scores` [roles, words, K] has what a word adds to its own emissions, and to those of each neighbour.
        """
        new = [word for word in dict.fromkeys(words) if word not in self._rows]
        if len(self._rows) + len(new) > self._scores.shape[1]:
            self._rows, new = {}, list(dict.fromkeys(words))
            room = len(new) + min(4 * self._scores.shape[1], _MOST_REMEMBERED // len(self.labels))
            self._scores = np.zeros((1 + len(features.NEIGHBOURS), room, len(self.labels)))
        added, own = slice(len(self._rows), len(self._rows) + len(new)), [word or "" for word in new]
        if new:
            self._scores[0, added] = self._summed(list(map(features.of_word, own)))
            if self.vectors is not None:
                weights = self._summed([[name] for name in features.vector_names(self.vectors)])
                self._scores[0, added] += features.scaled_vectors(own, self.vectors) @ weights
            for role, offset in enumerate(features.NEIGHBOURS, 1):
                self._scores[role, added] = self._summed([features.of_neighbour(word, offset) for word in new])
            self._rows.update(zip(new, count(added.start)))
        return np.fromiter(map(self._rows.__getitem__, words), np.intp, len(words))

    def _summed(self, rows: Sequence[Sequence[str] | Mapping[str, float]], values: Sequence[float] = ()) -> Array:
        """Sum the weights of the features that each row names, [rows, K]. Without `values`, each counts once."""
        known, weights, _ = self._chain
        columns = np.fromiter(map(known.get, chain.from_iterable(rows), repeat(-1)), np.int32)
        is_known = columns >= 0
        ends = np.r_[0, np.cumsum(is_known)][[0, *accumulate(map(len, rows))]]
        counts = np.array(values, float) if values else np.ones(len(columns))
        matrix = sparse.csr_array((counts[is_known], columns[is_known], ends), (len(rows), len(known)))
        return (matrix @ weights).toarray()

    def save(self, folder: Path) -> None:
        (folder / "weights.crfsuite").write_bytes(self.weights)
        write_json(folder / "labels.json", self.labels)
        if self.vectors is not None:
            self.vectors.save(folder / "vectors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        vectors = load_vectors(folder / "vectors") if (folder / "vectors").exists() else None
        weights = (path := folder / "weights.crfsuite").read_bytes()
        # The header has four letters and then the file's length.
        if weights[:8] != b"lCRF" + len(weights).to_bytes(4, "little"):
            raise InputError("This file of the model is damaged or cut short. Copy the whole folder again.", path)
        return cls(weights, read_json(folder / "labels.json"), vectors)
