"""Logistic regression on a frozen encoder's vectors and on surface features."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from scipy import special

from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.system.files import read_json, write_json
from deeplo.core.system.libraries import require_library
from deeplo.models.pretrained.softmax_regression import Weights
from deeplo.models.pretrained.surface import Surface, restored_surface

require_library("transformers")  # before the imports that need it: a saved model may come from another machine

from deeplo.encoders.frozen import FrozenEncoder  # noqa: E402

_ENCODED_TOGETHER = 1024


@dataclass(frozen=True, eq=False)
class LinearHead:
    """p(y | x) = softmax(h W + s V + b) for each word or text, with h the encoder's vector and s the surface features.

    If `has_spans`, the tags of a sentence are the likeliest sequence in which every I- tag continues a span.
    """

    kind: ClassVar[str] = "pretrained_linear"

    encoder: FrozenEncoder
    surface: Surface
    classes: tuple[str, ...]
    weights: Weights
    has_spans: bool

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        if isinstance(examples, Sequence):
            self.encoder.prepare(example.input for example in examples)
        remaining = iter(examples)
        while chunk := list(islice(remaining, _ENCODED_TOGETHER)):
            vectors = self.encoder([example.input for example in chunk])
            logits = self.weights.logits(np.concatenate(vectors), self.surface.matrix(chunk))
            logs = special.log_softmax(logits.astype(np.float64), axis=1)
            yield from map(self._prediction, chunk, np.split(logs, np.cumsum(list(map(len, vectors)))))

    def _prediction(self, example: Example, logs: NDArray[np.float64]) -> Prediction:
        best = best_spans(logs, self.classes) if self.has_spans else logs.argmax(1).tolist()
        labels, confidence = tuple(self.classes[k] for k in best), float(np.exp(logs[range(len(logs)), best].sum()))
        if isinstance(example.input, str):
            return Prediction(labels[0], confidence, self.classes, np.exp(logs[0]))
        return Prediction(labels, confidence, self.classes, np.exp(logs))

    def save(self, folder: Path) -> None:
        self.encoder.save(folder)
        about = {"classes": self.classes, "has_spans": self.has_spans, "surface": self.surface.as_json()}
        write_json(folder / "head.json", about)
        arrays = {part: np.ascontiguousarray(array) for part, array in self.weights._asdict().items()}
        (folder / "weights.safetensors").write_bytes(safetensors.numpy.save(arrays))

    @classmethod
    def load(cls, folder: Path) -> Self:
        about = read_json(folder / "head.json")
        weights = Weights(**safetensors.numpy.load((folder / "weights.safetensors").read_bytes()))
        surface = restored_surface(about["surface"])
        return cls(FrozenEncoder.load(folder), surface, tuple(about["classes"]), weights, about["has_spans"])


def best_spans(logs: NDArray[np.float64], tags: Sequence[str]) -> list[int]:
    """Find by Viterbi the tags with the highest sum of `logs` [T, K] in which I-X follows only B-X or I-X.

    An I- tag without a B- tag among `tags` may follow anything, as in the IO scheme.
    """
    continues = np.array([tag.startswith("I-") and f"B-{tag[2:]}" in tags for tag in tags])
    types = np.array([tag[2:] for tag in tags])
    transitions = np.where(continues & (types[:, None] != types), -np.inf, 0.0)
    best, pointers = np.where(continues, -np.inf, 0.0), []
    for row in logs[:-1]:
        scores = (best + row)[:, None] + transitions
        best = scores.max(0)
        pointers.append(scores.argmax(0))
    path = [int((best + logs[-1]).argmax())] if len(logs) else []
    for previous in reversed(pointers):
        path.append(int(previous[path[-1]]))
    return path[::-1]
