"""The multi-label model of `tfidf` and `pretrained`: one linear layer over n-grams and an encoder's vectors."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from deeplo.core.errors import require
from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.labels.scaling import Array
from deeplo.core.labels.sets import set_prediction
from deeplo.core.learner import Context, Target
from deeplo.core.system.files import read_json, write_json
from deeplo.models.classification.ngrams import texts_of

if TYPE_CHECKING:
    from deeplo.encoders.text_vectors import TextVectors
    from deeplo.models.classification.tfidf_features import NgramWeights

_TEXTS_AT_A_TIME = 2048


@dataclass(frozen=True, eq=False)
class LinearSets:
    """p(k | x) = σ(tfidf(x) W + present(x) K + encoder(x) E + b)[k], and label k is given from its threshold on.

    `arrays` holds W as `tfidf`, K as `presence`, E as `encoder`, and `bias` and `thresholds`.
    """

    kind: ClassVar[str] = "linear_sets"

    names: tuple[str, ...]
    blocks: Sequence[NgramWeights]
    arrays: Mapping[str, Any]
    encoder: TextVectors | None = None

    @classmethod
    def fitted(
        cls,
        target: Target,
        context: Context,
        encoder: TextVectors | None = None,
        longest: tuple[int, int] = (2, 4),
        most: int = 200_000,
    ) -> Self:
        """Fit on the target's examples. `longest` gives the lengths of the word and the character n-grams."""
        from deeplo.models.classification.one_vs_rest import Scorer, keywords, ridge, stacked, with_names
        from deeplo.models.classification.tfidf_features import NgramWeights, side_by_side

        names = tuple(sorted(target.task.label_counts(target.train)))
        require(names, "No training text has any label, so there is nothing to learn.", key="dataset.train")
        texts = with_names(texts_of(target.train), names)
        words, by_word = NgramWeights.fit("words", longest[0], texts, most)
        characters, by_character = NgramWeights.fit("characters", longest[1], texts, most)
        tfidf = side_by_side([by_word, by_character])
        require(tfidf.shape[1], "The training texts have no n-grams of the kinds that are asked for.", key="model")
        presence, of_names = tfidf.sign(), tfidf[-len(names) :].power(2).T.toarray()
        # The third scorer measures how much of a label's name stands in the text.
        scorers = [Scorer(tfidf, ridge), Scorer(presence, keywords)]
        scorers.append(Scorer(presence, lambda *_: (of_names, np.zeros(len(names)))))
        if encoder is not None:
            vectors = encoder(texts)
            centre = vectors[: len(target.train)].mean(0)
            scorers.append(Scorer(vectors - centre, ridge))
        weights, bias, thresholds = stacked(scorers, names, target, context)
        arrays = {"tfidf": weights[0], "presence": weights[1] + weights[2], "bias": bias, "thresholds": thresholds}
        if encoder is not None:
            arrays |= {"encoder": weights[3], "bias": bias - centre @ weights[3]}
        return cls(names, [words, characters], {k: array.astype(np.float32) for k, array in arrays.items()}, encoder)

    def chances(self, texts: Sequence[str]) -> Array:
        from scipy.special import expit

        from deeplo.models.classification.tfidf_features import side_by_side

        tfidf = side_by_side([block.vectors(texts) for block in self.blocks])
        scores = tfidf @ self.arrays["tfidf"] + tfidf.sign() @ self.arrays["presence"] + self.arrays["bias"]
        return expit(scores + (self.encoder(texts) @ self.arrays["encoder"] if self.encoder else 0), dtype=float)

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        remaining = iter(examples)
        while texts := texts_of(islice(remaining, _TEXTS_AT_A_TIME)):
            for row in self.chances(texts):
                yield set_prediction(self.names, row, row >= self.arrays["thresholds"])

    def save(self, folder: Path) -> None:
        write_json(folder / "labels.json", self.names)
        write_json(folder / "ngrams.json", [block.as_json() for block in self.blocks])
        np.savez(folder / "weights.npz", **self.arrays)
        if self.encoder is not None:
            self.encoder.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        from deeplo.models.classification.tfidf_features import NgramWeights

        with np.load(folder / "weights.npz", allow_pickle=False) as stored:
            arrays, encoder = dict(stored), None
        if "encoder" in arrays:
            from deeplo.encoders.text_vectors import TextVectors

            encoder = TextVectors.load(folder)
        blocks = [NgramWeights(**block) for block in read_json(folder / "ngrams.json")]
        return cls(tuple(read_json(folder / "labels.json")), blocks, arrays, encoder)
