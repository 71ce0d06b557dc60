"""A head on a pretrained text encoder, frozen (Peters et al. 2019) or fine-tuned (Devlin et al. 2019)."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, get_args

from deeplo.core.countdown import Emit
from deeplo.core.errors import InputError, require, require_at_least
from deeplo.core.examples import parts
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.core.task import Task
from deeplo.encoders.checkpoint import Checkpoint, hub_name, local_folder
from deeplo.encoders.usage import Usage, usage_of
from deeplo.models.multilabel.linear_sets import LinearSets
from deeplo.models.nn.learner import NetworkLearner, labeller_spec
from deeplo.training.settings import Schedule

if TYPE_CHECKING:
    from deeplo.encoders.text_vectors import TextVectors
    from deeplo.models.nn.stored import StoredNetwork

Pooling = Literal["mean", "cls", "max", "lasttoken"]

DEFAULT_ENCODERS = {
    "tagging": "FacebookAI/xlm-roberta-base",
    "classification": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "multilabel": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
_DEFAULT_REGULARIZATION = {"tagging": 10.0, "classification": 30.0}
_TAGGING_DEPTH = 2 / 3  # a masked language model's last layers are given over to its own task
_MOST_UNKNOWN = 0.5  # of the training text's letters
_FROZEN_SCHEDULE = Schedule(batch_size=512, learning_rate=0.005)  # small batches keep Adam from settling
_FINE_TUNE_SCHEDULE = Schedule(batch_size=8, learning_rate=3e-5, min_epochs=5, max_epochs=20, patience=3)


@dataclass(frozen=True, kw_only=True)
class Pretrained(NetworkLearner):
    """A head on `encoder`, which is a name on the Hugging Face hub or a folder. Unset values depend on the task.

    `pooling` and `prefix` come from the encoder's own files, unless they are given.
    A frozen encoder's head is kept from overfitting by a penalty, and so needs no labels to stop on.
    """

    libraries: ClassVar[tuple[str, ...]] = (*NetworkLearner.libraries, "transformers", "tokenizers")

    encoder: str | Path | None = None
    revision: str | None = None
    layer: int | None = None
    pooling: Pooling | None = None
    prefix: str | None = None
    shared_size: int = 0
    head: Literal["softmax", "crf"] = "softmax"
    regularization: float | None = None
    fine_tune: bool = False
    schedule: Schedule = _FROZEN_SCHEDULE
    fine_tune_schedule: Schedule = _FINE_TUNE_SCHEDULE

    def __post_init__(self) -> None:
        require_at_least(0, layer=self.layer, shared_size=self.shared_size, regularization=self.regularization)
        if self.encoder is not None:
            require(self.encoder, "encoder is empty. Give a name on the Hugging Face hub, or a folder.", key="encoder")
            is_local = local_folder(self.encoder) is not None
            require(
                not is_local or self.revision is None,
                "revision is for an encoder on the hub. Leave it out.",
                key="revision",
            )
        if self.fine_tune:
            object.__setattr__(self, "schedule", self.fine_tune_schedule)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        if task.kind == "multilabel":
            refusal = Refusal("needs model.fine_tune=false to learn sets of labels")
            return refusal if self.fine_tune else Offers(probabilities=True, is_slow=True)
        parts = {"encoder": self.fine_tune, "shared": self.shared_size}
        return wrong_kind(task, *DEFAULT_ENCODERS) or Offers(
            probabilities=True,
            continues=True,
            stops_early=self.fine_tune,
            is_slow=True,
            parts=tuple(name for name, is_there in parts.items() if is_there),
            softmax_head=self.head == "softmax",
        )

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        if data.main.task.kind == "multilabel":
            return Fit(LinearSets.fitted(data.main, context, self.text_vectors(data.main.task, context)))
        return super().fit(data, context, start)

    def text_vectors(self, task: Task, context: Context) -> TextVectors:
        """Return the frozen encoder as a function from whole texts to vectors."""
        from deeplo.encoders.frozen import FrozenEncoder, cached_shape
        from deeplo.encoders.text_vectors import TextVectors

        checkpoint = self.fetch(task, context.emit)
        depth, width = cached_shape(checkpoint, context.cache)
        layer = depth if self.layer is None else self.layer
        usage = self._usage(checkpoint, pools_own_way=layer == depth)
        accelerator = self.trainer.accelerator
        return TextVectors(
            FrozenEncoder(checkpoint, layer, width, context.cache, context.emit, accelerator, usage), width
        )

    def hub_encoder(self, task: Task, has_pictures: bool) -> str | None:
        return hub_name(self.encoder or DEFAULT_ENCODERS[task.kind])

    def fetch(self, task: Task, emit: Emit) -> Checkpoint:
        return Checkpoint.find(self.encoder or DEFAULT_ENCODERS[task.kind], self.revision, emit)

    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        """Build a target's network. Defaults depend on the main target, so that all targets can share parts."""
        from deeplo.encoders.frozen import FrozenEncoder, cached_shape
        from deeplo.encoders.transformer import Transformer
        from deeplo.models.pretrained.pretrained_network import PretrainedNetwork

        kind, own = data.main.task.kind, data.targets[target]
        checkpoint = self.fetch(data.main.task, context.emit)
        depth, width = cached_shape(checkpoint, context.cache)
        usual_layer = round(depth * _TAGGING_DEPTH) if kind == "tagging" and not self.fine_tune else depth
        layer = usual_layer if self.layer is None else self.layer
        usage = self._usage(checkpoint, pools_own_way=kind == "classification" and layer == depth)
        frozen = FrozenEncoder(checkpoint, layer, width, context.cache, context.emit, self.trainer.accelerator, usage)
        if (share := frozen.unknown_share([example.input for example in own.train])) > _MOST_UNKNOWN:
            message = f"{checkpoint} cannot read this script: {share:.0%} of the training text's letters become its "
            message += "unknown piece. Give model.encoder one that knows the script, or choose another model."
            raise InputError(message, key="model.encoder")
        spec = labeller_spec(data, target, self.head, earlier) | {
            "encoder": checkpoint.name,
            "revision": checkpoint.revision,
            "layer": layer,
            "width": width,
            "usage": asdict(usage),
            "fine_tune": self.fine_tune,
            "shared_size": self.shared_size,
            "regularization": _DEFAULT_REGULARIZATION[kind] if self.regularization is None else self.regularization,
            "training_labels": sum(len(parts(example.labels[target])) for example in own.train),
        }
        network = PretrainedNetwork(spec, Transformer(checkpoint, layer, usage) if self.fine_tune else frozen)
        if not self.fine_tune:
            frozen.prepare(example.input for example in (*own.train, *own.stop))
        network.standardise_on(own.train, frozen)
        return network

    def _usage(self, checkpoint: Checkpoint, pools_own_way: bool) -> Usage:
        """Choose the pooling and prefix. The encoder's own pooling suits only whole texts at its last layer."""
        own = usage_of(checkpoint.folder)
        pooling = self.pooling or (own.pooling if pools_own_way else "mean")
        if pooling not in get_args(Pooling):
            message = f"{checkpoint} pools by {pooling}, which deeplo cannot. Set model.pooling to one of: "
            raise InputError(f"{message}{', '.join(get_args(Pooling))}.", key="model.pooling")
        return replace(own, pooling=pooling, prefix=own.prefix if self.prefix is None else self.prefix)
