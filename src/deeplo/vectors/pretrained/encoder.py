"""Static word vectors from a pretrained encoder (Bommasani et al. 2020)."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from deeplo.core.countdown import Countdown, Emit
from deeplo.core.errors import require, require_at_least
from deeplo.core.learner import Context, Data
from deeplo.core.task import Task
from deeplo.core.vectors.table import SubwordVectors, Vectors
from deeplo.encoders.checkpoint import Checkpoint, hub_name, local_folder
from deeplo.vectors.source import VectorSource
from deeplo.vectors.tables import Converted, converted_once, rescale

_PIECES_IN_A_BATCH = 512


@dataclass(frozen=True, kw_only=True)
class EncoderVectors(VectorSource):
    """Each subword is read alone, up to `layer`, and the table is reduced to its first principal components.

    A word is the mean of its subwords, so every word in a script that the encoder knows has a vector.
    """

    libraries: ClassVar[tuple[str, ...]] = ("torch", "transformers", "tokenizers")

    encoder: str | Path = "FacebookAI/xlm-roberta-base"
    revision: str | None = None
    layer: int = 0
    dimension: int = 128

    def __post_init__(self) -> None:
        require_at_least(0, layer=self.layer)
        require_at_least(1, dimension=self.dimension)
        require(self.encoder, "encoder is empty. Give a name on the Hugging Face hub, or a folder.", key="encoder")
        local_folder(self.encoder)

    def hub_encoder(self, task: Task, has_pictures: bool) -> str | None:
        return hub_name(self.encoder)

    def fetch(self, task: Task, emit: Emit) -> Checkpoint:
        return Checkpoint.find(self.encoder, self.revision, emit)

    def vectors(self, data: Data, context: Context) -> Vectors:
        checkpoint = self.fetch(data.main.task, context.emit)
        key = ["encoder", checkpoint.revision, self.layer, self.dimension]
        return converted_once(key, lambda: self._convert(checkpoint, context), context)

    def _convert(self, checkpoint: Checkpoint, context: Context) -> Converted:
        import torch

        from deeplo.encoders.transformer import Transformer

        transformer = Transformer(checkpoint, self.layer)
        splitter = transformer.splitter
        count = max(splitter.tokenizer.get_vocab().values()) + 1
        states = np.zeros((count, transformer.width), np.float32)
        # Marks such as the unknown piece stand for no text, and keep their zeros.
        numbers = np.setdiff1d(np.arange(count), transformer.tokenizer.all_special_ids)
        countdown = Countdown(context.emit, "encoding", "subwords", len(numbers))
        for start in range(0, len(numbers), _PIECES_IN_A_BATCH):
            batch = numbers[start : start + _PIECES_IN_A_BATCH]
            pieces = torch.tensor([[*splitter.opening, number, *splitter.closing] for number in batch.tolist()])
            with torch.no_grad():
                states[batch] = transformer.states(pieces, torch.ones_like(pieces))[:, len(splitter.opening)].numpy()
            countdown.advance(len(batch))
        matrix = np.zeros((count, min(self.dimension, transformer.width)), np.float32)
        matrix[numbers] = principal_components(states[numbers], matrix.shape[1])
        names = [splitter.tokenizer.id_to_token(number) or "" for number in range(count)]
        return SubwordVectors(names, rescale(matrix), splitter.tokenizer.to_str()), ()


def principal_components(rows: NDArray[np.float32], dimension: int) -> NDArray[np.float32]:
    """Project `rows` onto their first `dimension` principal components. `rows` is centred in place."""
    rows -= rows.mean(axis=0, dtype=np.float64)
    directions = np.linalg.eigh((rows.T @ rows).astype(np.float64)).eigenvectors
    return rows @ directions[:, ::-1][:, :dimension].astype(np.float32)
