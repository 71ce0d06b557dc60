"""What the pipeline sees of a word: its surface features, and its vector from a frozen encoder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from deeplo.core.examples import Example
from deeplo.core.system.files import read_json, write_json
from deeplo.core.system.libraries import require_library
from deeplo.core.vectors.loading import load_vectors
from deeplo.core.vectors.table import Vectors
from deeplo.models.parsing.sentences import Matrix, Sentence
from deeplo.models.tagging.crf.features import sentence_features

if TYPE_CHECKING:
    from deeplo.encoders.frozen import FrozenEncoder


@dataclass(frozen=True, eq=False)
class Inputs:
    """The `encoder`'s vectors are centred on one treebank, which removes most of what they say about its language.

    `word_vectors`, such as those learnt from raw text, count among the surface features.
    """

    encoder: "FrozenEncoder | None" = None
    word_vectors: Vectors | None = None
    mean: Sequence[float] = ()
    deviation: float = 1.0

    def centred_on(self, examples: Sequence[Example]) -> Self:
        if self.encoder is None:
            return self
        vectors = np.concatenate(self.encoder([example.input for example in examples]), dtype=np.float64)
        return replace(self, mean=vectors.mean(axis=0).tolist(), deviation=float(vectors.std(axis=0).mean()) or 1.0)

    def sentences(self, examples: Sequence[Example]) -> list[Sentence]:
        return [
            Sentence(tuple(example.input), sentence_features(example, self.word_vectors), vectors)
            for example, vectors in zip(examples, self._encoded(examples), strict=True)
        ]

    def _encoded(self, examples: Sequence[Example]) -> list[Matrix]:
        if self.encoder is None:
            return [np.zeros((len(example.input), 0), np.float32) for example in examples]
        mean, found = np.array(self.mean, np.float32), self.encoder([example.input for example in examples])
        self.encoder.forget()
        return [(vectors - mean) / self.deviation for vectors in found]

    def save(self, folder: Path) -> None:
        write_json(folder / "inputs.json", {"mean": self.mean, "deviation": self.deviation})
        if self.encoder is not None:
            self.encoder.save(folder)
        if self.word_vectors is not None:
            self.word_vectors.save(folder / "vectors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored, encoder = read_json(folder / "inputs.json"), None
        if stored["mean"]:
            require_library("transformers")
            from deeplo.encoders.frozen import FrozenEncoder

            encoder = FrozenEncoder.load(folder)
        vectors = load_vectors(folder / "vectors") if (folder / "vectors").exists() else None
        return cls(encoder, vectors, stored["mean"], stored["deviation"])
