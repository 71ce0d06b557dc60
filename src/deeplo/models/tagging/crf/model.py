"""A trained CRF. It is decoded with NumPy, since CRFsuite's tagger spends most of its time converting features."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain, repeat
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from scipy import sparse

from deeplo.core.errors import InputError
from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.sampling import in_chunks
from deeplo.core.system.files import read_json, write_json
from deeplo.core.vectors.loading import load_vectors
from deeplo.core.vectors.table import Vectors
from deeplo.models.tagging.crf import features
from deeplo.models.tagging.crf.crfsuite_file import ChainWeights, read_weights
from deeplo.models.tagging.crf.decoding import Array, decode

_MOST_WORDS = 10_000
_MOST_PAIRS = 30_000_000  # words times pairs of tags, which bounds the memory of a step


class CrfModel:
    """`weights` is CRFsuite's file. Its labels are numbers into `labels`, since it cannot store every string."""

    kind: ClassVar[str] = "crf"

    def __init__(self, weights: bytes, labels: Sequence[str], vectors: Vectors | None) -> None:
        self.weights = weights
        self.labels = tuple(labels)
        self.vectors = vectors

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
        """Sum the weights of `sentence_features`, [words, K]. Each distinct word is scored once in each role."""
        numbers: dict[str | None, int] = {None: 0}  # None is the edge of a sentence
        padded = chain([None], *((*example.input, None) for example in examples))
        in_order = np.array([numbers.setdefault(word, len(numbers)) for word in padded])
        words, at = [word for word in numbers if word is not None], np.flatnonzero(in_order)
        own = self._summed([features.of_word(word) for word in words])
        if self.vectors is not None:
            names = features.vector_names(self.vectors)
            own += features.scaled_vectors(words, self.vectors) @ self._summed([[name] for name in names])
        emissions = own[in_order[at] - 1]
        for offset in features.NEIGHBOURS:
            as_neighbour = self._summed([features.of_neighbour(word, offset) for word in numbers])
            emissions += as_neighbour[in_order[at + offset]]
        if any(cues := [cue for example in examples for cue in features.cues(example)]):
            emissions += self._summed(cues, [value for cue in cues for value in cue.values()])
        return emissions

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
