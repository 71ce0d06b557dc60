"""The learner for `task=treebank`. This module does not import torch."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.core.needs import POOL, RELATED
from deeplo.core.task import Task
from deeplo.training.settings import Schedule, TrainerSettings

if TYPE_CHECKING:
    from deeplo.encoders.frozen import FrozenEncoder

_MEASURED = 200  # sentences, to centre on when there are no labelled ones
_SCHEDULE = Schedule(batch_size=16, learning_rate=0.002, max_epochs=12)


@dataclass(frozen=True, kw_only=True)
class Parser:
    """Learns whichever of tags, features, lemmas and trees the training sentences have.

    Tags, features and lemmas are log-linear models, and the tree comes from a graph-based network. With related
    treebanks, the same stages are fitted on those first, and are the priors. Nothing is spent on early stopping.
    """

    libraries: ClassVar[tuple[str, ...]] = ("torch", "torchmetrics", "pytorch_lightning", "scipy")

    schedule: Schedule = _SCHEDULE
    trainer: TrainerSettings = field(default_factory=TrainerSettings)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        resources = tuple(name for name in (RELATED, POOL) if name in have)
        return wrong_kind(task, "treebank") or Offers(probabilities=True, uses_vectors=True, uses_resources=resources)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        return self.fit_with(None, data, context)

    def fit_with(self, encoder: FrozenEncoder | None, data: Data, context: Context) -> Fit:
        """Fit with the vectors of a frozen encoder, which all the layers share."""
        from deeplo.models.parsing.fitting import fit_taggers, gold_sentences, having, jackknifed
        from deeplo.models.parsing.inputs import Inputs
        from deeplo.models.parsing.lemmatizer import Lemmatizer
        from deeplo.models.parsing.pipeline import Pipeline
        from deeplo.models.parsing.related import related_stages
        from deeplo.models.parsing.sentences import column
        from deeplo.models.parsing.tagger import Refiner, refining_features
        from deeplo.models.parsing.tree_training import TrainingTree, train_network
        from deeplo.models.parsing.trees import TreeParser
        from deeplo.training.seeding import reproducibly

        examples, schedule = data.main.train, self.trainer.over(self.schedule)
        inputs, treebanks = Inputs(encoder, data.vectors), data.resources.get(RELATED, {})
        related = related_stages(treebanks, inputs, schedule, self.trainer, context) if treebanks else {}
        if not examples:
            text = data.pool or [example for treebank in treebanks.values() for example in treebank]
            return Fit(Pipeline(Inputs(encoder).centred_on(text[:: len(text) // _MEASURED + 1]), dict(related)))
        inputs = inputs.centred_on(examples)
        tag_layer = "upos" if any("upos" in example.label for example in examples) else "xpos"
        stages, sentences = fit_taggers(gold_sentences(examples, inputs, tag_layer), related)
        if own := having("xpos", sentences):
            stages["xpos"] = Refiner.fit(refining_features(own), column(own, "tag"), column(own, "xpos"))
        if own := having("lemma", sentences):
            words = (word.lower() for example in (*examples, *data.pool) for word in example.input)
            stages["lemma"] = Lemmatizer.fit(own, words)
        if own := having("tree", sentences):
            with reproducibly(context.seed, self.trainer.threads):
                stages["tree"] = parser = TreeParser.untrained(own, related.get("tree"))
                versions = zip(own, having("tree", jackknifed(sentences, related)), strict=True)
                trees = [TrainingTree(pair, parser.order) for pair in versions]
                train_network(parser.network, trees, schedule, self.trainer, context)
        return Fit(Pipeline(inputs, stages, tag_layer))
