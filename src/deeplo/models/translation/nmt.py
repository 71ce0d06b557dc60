"""The attentional GRU translator that Dutta Chowdhury et al. 2018 train, with or without a picture."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from deeplo.core.errors import require_at_least, require_fraction
from deeplo.core.learner import Context, Data, Offers, Refusal, wrong_kind
from deeplo.core.needs import IMAGES
from deeplo.core.task import Task
from deeplo.datasets.resources.images import Images
from deeplo.encoders.vision import ImageFeatures
from deeplo.models.transduction.seq2seq import SequenceLearner
from deeplo.models.translation.subwords import SubwordSplitter, learn_subwords
from deeplo.training.settings import Schedule

if TYPE_CHECKING:
    from deeplo.models.nn.stored import StoredNetwork

_SIZES = ("embedding_size", "hidden_size", "beam")


@dataclass(frozen=True, kw_only=True)
class Nmt(SequenceLearner):
    """A translator. `image` names the half that a picture initialises: the encoder (IMG_E) or decoder (IMG_D)."""

    libraries = (*SequenceLearner.libraries, "sentencepiece")

    embedding_size: int = 128
    hidden_size: int = 128
    dropout: float = 0.2
    subwords: int | None = None
    vocabulary_size: int = 10_000
    beam: int = 5
    min_updates: int = 1000
    image: Literal["encoder", "decoder"] | None = None
    vision_model: str | Path = "microsoft/resnet-50"
    revision: str | None = None
    schedule: Schedule = Schedule(batch_size=64, learning_rate=0.003, patience=3)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(1, **{name: getattr(self, name) for name in (*_SIZES, "subwords", "vocabulary_size")})
        require_fraction(dropout=self.dropout)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        if refusal := wrong_kind(task, "translation"):
            return refusal
        if self.image and IMAGES not in have:
            return Images.refusal()
        return Offers(stops_early=True, is_slow=True, uses_images=self.image is not None)

    def hub_encoder(self, task: Task, has_pictures: bool) -> str | None:
        return self.vision_model if self.image and has_pictures and isinstance(self.vision_model, str) else None

    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        from deeplo.models.translation.nmt_network import NmtNetwork

        train = data.targets[target].train
        source, source_length = self._side([str(example.input) for example in train])
        output, output_length = self._side([str(example.labels[target]) for example in train])
        images = ImageFeatures.fit(train, self.vision_model, self.revision, context) if self.image else None
        spec = {"source": source, "target": output, "growth": 2 * output_length / source_length}
        spec |= {name: getattr(self, name) for name in (*_SIZES, "dropout", "image")}
        network = NmtNetwork(spec | {"images": images and images.spec()})
        network.images = images  # with this fit's cache, and any folder of the user's
        return network

    def _side(self, texts: Sequence[str]) -> tuple[dict[str, Any], int]:
        """Return one language's subwords and vocabulary for the spec, and its number of tokens."""
        subwords = learn_subwords(texts, self.subwords) if self.subwords else None
        split = SubwordSplitter(subwords)
        counts = Counter(token for text in texts for token in split(text))
        tokens = [token for token, _ in counts.most_common(self.vocabulary_size)]
        return {"subwords": subwords, "tokens": tokens}, counts.total()
