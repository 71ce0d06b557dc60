"""One vector for each whole text from a frozen encoder, for models and queries that are not networks."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from deeplo.core.system.files import read_json, write_json
from deeplo.core.system.libraries import require_library
from deeplo.encoders.usage import Usage

require_library("transformers")  # before the imports that need it: a saved model may come from another machine

from deeplo.encoders.checkpoint import Checkpoint  # noqa: E402
from deeplo.encoders.frozen import FrozenEncoder  # noqa: E402


@dataclass(frozen=True)
class TextVectors:
    frozen: FrozenEncoder
    width: int

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return [texts, width], with rows of length 1. An empty text gets zeros."""
        filled = [number for number, text in enumerate(texts) if text]
        vectors = np.zeros((len(texts), self.width), np.float32)
        for number, matrix in zip(filled, self.frozen([texts[number] for number in filled]), strict=True):
            vectors[number] = matrix[0] / (np.linalg.norm(matrix[0]) or 1)
        return vectors

    def save(self, folder: Path) -> None:
        """An encoder from the hub is stored by name, and one from a folder is copied."""
        checkpoint = self.frozen.checkpoint
        source = {"encoder": checkpoint.name, "revision": checkpoint.revision, "usage": asdict(self.frozen.usage)}
        write_json(folder / "encoder.json", source | {"layer": self.frozen.layer, "width": self.width})
        if checkpoint.name is None:
            self.frozen.transformer.save(folder / "encoder")

    @classmethod
    def load(cls, folder: Path) -> Self:
        spec = read_json(folder / "encoder.json")
        if spec["encoder"] is None:
            checkpoint = Checkpoint.of_folder(folder / "encoder")
        else:
            checkpoint = Checkpoint.on_hub(spec["encoder"], spec["revision"], None)
        return cls(FrozenEncoder(checkpoint, spec["layer"], spec["width"], usage=Usage(**spec["usage"])), spec["width"])
