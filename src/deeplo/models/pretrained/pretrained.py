"""A head on a pretrained text encoder, frozen (Peters et al. 2019) or fine-tuned (Devlin et al. 2019)."""

from __future__ import annotations

from collections.abc import Container, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, get_args

from deeplo.core.countdown import Emit, one_off
from deeplo.core.errors import InputError, require, require_at_least
from deeplo.core.examples import MAIN, parts
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.core.needs import ADAPTATION, BORROWING, LABEL_DESCRIPTIONS, RELATED
from deeplo.core.task import Task
from deeplo.encoders.adaptation import Adaptation
from deeplo.encoders.checkpoint import Checkpoint, hub_name, local_folder
from deeplo.encoders.usage import Usage, usage_of
from deeplo.models.classification.linear_sets import LinearSets
from deeplo.models.nn.learner import NetworkLearner, SingleTask, labeller_spec
from deeplo.models.parsing.parser import Parser
from deeplo.models.pretrained.label_texts import label_examples
from deeplo.training.settings import Schedule

if TYPE_CHECKING:
    from deeplo.encoders.frozen import FrozenEncoder
    from deeplo.encoders.text_vectors import TextVectors
    from deeplo.models.nn.stored import StoredNetwork

Pooling = Literal["mean", "cls", "max", "lasttoken"]

DEFAULT_ENCODERS = {
    "tagging": "FacebookAI/xlm-roberta-base",
    "treebank": "FacebookAI/xlm-roberta-base",
    "classification": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "multilabel": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
_ENGLISH_SENTENCES = "sentence-transformers/all-mpnet-base-v2"
_ENGLISH_WORDS = "FacebookAI/roberta-base"
_WHOLE_TEXT_KINDS = ("classification", "multilabel")
_DEFAULT_REGULARIZATION = {"tagging": 10.0, "classification": 30.0}
_DEFAULT_SURFACE_WEIGHT = {"tagging": 0.18, "classification": 0.5}
_TAGGING_DEPTH = 2 / 3  # a masked language model's last layers are given over to its own task
_MOST_UNKNOWN = 0.5  # of the training text's letters
_FROZEN_SCHEDULE = Schedule(batch_size=512, learning_rate=0.005)  # small batches keep Adam from settling
_FINE_TUNE_SCHEDULE = Schedule(batch_size=8, learning_rate=3e-5, min_epochs=5, max_epochs=20, patience=3)


@dataclass(frozen=True, kw_only=True)
class Pretrained(NetworkLearner):
    """A head on `encoder`, which is a name on the Hugging Face hub or a folder. Unset values depend on the task.

    `pooling` and `prefix` come from the encoder's own files, unless they are given.
    A frozen encoder's head is kept from overfitting by a penalty, and so needs no labels to stop on. The default
    head is a `LinearHead`. Any other, and any that a strategy trains on its own objective, is a `PretrainedNetwork`.
    """

    libraries: ClassVar[tuple[str, ...]] = (*NetworkLearner.libraries, "transformers", "tokenizers")

    encoder: str | Path | None = None
    english: bool = False
    revision: str | None = None
    layer: int | None = None
    pooling: Pooling | None = None
    prefix: str | None = None
    shared_size: int = 0
    head: Literal["softmax", "crf"] = "softmax"
    regularization: float | None = None
    surface_weight: float | None = None
    label_names: bool = True
    contrastive_steps: int = 0
    fine_tune: bool = False
    schedule: Schedule = _FROZEN_SCHEDULE
    fine_tune_schedule: Schedule = _FINE_TUNE_SCHEDULE

    def __post_init__(self) -> None:
        require_at_least(0, layer=self.layer, shared_size=self.shared_size, regularization=self.regularization)
        require_at_least(0, surface_weight=self.surface_weight, contrastive_steps=self.contrastive_steps)
        message = "contrastive_steps is for the default head. Leave out fine_tune, head and shared_size."
        require(self._is_linear or not self.contrastive_steps, message, key="contrastive_steps")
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

    @property
    def _is_linear(self) -> bool:
        return not (self.fine_tune or self.shared_size) and self.head == "softmax" and self.setup == SingleTask()

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        if self.contrastive_steps and task.kind != "classification":
            return Refusal("needs model.contrastive_steps=0 for any task but classification")
        if task.kind == "multilabel":
            refusal = Refusal("needs model.fine_tune=false to learn sets of labels")
            return refusal if self.fine_tune else Offers(probabilities=True, is_slow=True)
        if task.kind == "treebank":
            if not self._is_linear or isinstance(offers := Parser().check(task, have), Refusal):
                return Refusal("needs a frozen encoder and the default head to learn a treebank")
            return replace(offers, is_slow=True, uses_resources=(*offers.uses_resources, *have & {ADAPTATION}))
        parts = {"encoder": self.fine_tune, "shared": self.shared_size}
        uses = {ADAPTATION: True, LABEL_DESCRIPTIONS: self._is_linear, RELATED: self._borrows(have)}
        return wrong_kind(task, *DEFAULT_ENCODERS) or Offers(
            probabilities=True,
            continues=True,
            stops_early=self.fine_tune,
            is_slow=True,
            uses_resources=tuple(name for name, does in uses.items() if does and name in have),
            parts=tuple(name for name, is_there in parts.items() if is_there),
            softmax_head=self.head == "softmax",
        )

    def _borrows(self, have: Container[str]) -> bool:
        """The sources' models are cached by encoder, so an encoder that each fit trains anew cannot use them."""
        return BORROWING in have and self._is_linear and not self.contrastive_steps

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        if data.main.task.kind == "multilabel":
            return Fit(LinearSets.fitted(data.main, context, self.text_vectors(data.main.task, context)))
        if data.main.task.kind == "treebank":
            return Parser(trainer=self.trainer).fit_with(self.frozen_encoder(data, context), data, context)
        if self._is_linear:  # the problem is convex, so where it starts makes no difference
            return self._fit_linear(data, context)
        message = "This strategy trains a network of its own, which cannot take a prior. Set strategy.method=mixing."
        require(BORROWING not in data.resources, message, key="strategy.method")
        return super().fit(data, context, start if start and start.state else None)

    def _fit_linear(self, data: Data, context: Context) -> Fit:
        from deeplo.models.pretrained.contrastive import tuned
        from deeplo.models.pretrained.linear_fitting import fit_head
        from deeplo.training.seeding import reproducibly

        kind = data.main.task.kind
        surface_weight = _DEFAULT_SURFACE_WEIGHT[kind] if self.surface_weight is None else self.surface_weight
        with reproducibly(context.seed, self.trainer.threads):
            encoder = self.frozen_encoder(data, context)
            if kind == "classification":
                data = data.with_train([*data.main.train, *label_examples(data, self.label_names)])
            if self.contrastive_steps:
                encoder = tuned(encoder, data.main.train, self.contrastive_steps, context)
            return Fit(
                fit_head(data, encoder, self._penalty(kind), surface_weight, self._borrows(data.have()), context)
            )

    def _penalty(self, kind: str) -> float:
        return _DEFAULT_REGULARIZATION[kind] if self.regularization is None else self.regularization

    def frozen_encoder(self, data: Data, context: Context, target: str = MAIN) -> FrozenEncoder:
        """Return the encoder, adapted if a strategy asks for that. Raise an error if it cannot read the text."""
        checkpoint = self.fetch(data.main.task, context.emit)
        encoder = self._frozen(checkpoint, data.main.task, context, data.resources.get(ADAPTATION))
        if (share := encoder.unknown_share([example.input for example in data.targets[target].train])) > _MOST_UNKNOWN:
            message = f"{checkpoint} cannot read this script: {share:.0%} of the training text's letters become its "
            message += "unknown piece. Give model.encoder one that knows the script, or teach it from raw text with "
            raise InputError(f"{message}strategy=adapt_encoder.", key="model.encoder")
        return encoder

    def _frozen(
        self, checkpoint: Checkpoint, task: Task, context: Context, adaptation: Adaptation | None = None
    ) -> FrozenEncoder:
        from deeplo.encoders.frozen import FrozenEncoder, cached_shape

        with one_off(context.emit):
            depth, width = cached_shape(checkpoint, context.cache)
        reads_texts = task.kind in _WHOLE_TEXT_KINDS
        usual_layer = depth if reads_texts or self.fine_tune else round(depth * _TAGGING_DEPTH)
        layer = usual_layer if self.layer is None else self.layer
        usage = self._usage(checkpoint, pools_own_way=reads_texts and layer == depth)
        if adaptation is not None:
            checkpoint = adaptation.apply(checkpoint, self.trainer.accelerator, context)
        return FrozenEncoder(checkpoint, layer, width, context.cache, context.emit, self.trainer.accelerator, usage)

    def text_vectors(self, task: Task, context: Context) -> TextVectors:
        """Return the frozen encoder as a function from whole texts to vectors."""
        from deeplo.encoders.text_vectors import TextVectors

        frozen = self._frozen(self.fetch(task, context.emit), task, context)
        return TextVectors(frozen, frozen.width)

    def _encoder_for(self, task: Task) -> str | Path:
        english = _ENGLISH_SENTENCES if task.kind in _WHOLE_TEXT_KINDS else _ENGLISH_WORDS
        return self.encoder or (english if self.english else DEFAULT_ENCODERS[task.kind])

    def hub_encoder(self, task: Task, has_pictures: bool) -> str | None:
        return hub_name(self._encoder_for(task))

    def fetch(self, task: Task, emit: Emit) -> Checkpoint:
        return Checkpoint.find(self._encoder_for(task), self.revision, emit)

    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        """Build a target's network. Defaults depend on the main target, so that all targets can share parts."""
        from deeplo.encoders.transformer import Transformer
        from deeplo.models.pretrained.pretrained_network import PretrainedNetwork

        own, frozen = data.targets[target], self.frozen_encoder(data, context, target)
        checkpoint, layer, usage = frozen.checkpoint, frozen.layer, frozen.usage
        spec = labeller_spec(data, target, self.head, earlier) | {
            "encoder": checkpoint.name,
            "revision": checkpoint.revision,
            "layer": layer,
            "width": frozen.width,
            "usage": asdict(usage),
            "fine_tune": self.fine_tune,
            "shared_size": self.shared_size,
            "regularization": self._penalty(data.main.task.kind),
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
