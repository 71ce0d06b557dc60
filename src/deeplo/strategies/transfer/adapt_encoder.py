"""Teaching a pretrained encoder the user's language or domain from raw text."""

from dataclasses import dataclass, replace

from deeplo.core.errors import require, require_at_least, require_positive
from deeplo.core.examples import as_string
from deeplo.core.learner import Context, Data, Fit, Learner, Offers, Refusal
from deeplo.core.needs import ADAPTATION, POOL
from deeplo.core.sampling import without_copies_of
from deeplo.core.task import Task
from deeplo.encoders.adaptation import Adaptation, AdaptationSettings


@dataclass(frozen=True, kw_only=True)
class AdaptEncoder:
    """Fits `inner` with an encoder that has first gone on with masked language modelling on the unlabelled text.

    It reads no labelled text, so one adapted encoder serves every fold and seed.
    """

    inner: Learner
    epochs: int = 10
    minutes: float | None = 20.0
    learning_rate: float = 1e-4
    new_pieces: int = 1000

    def __post_init__(self) -> None:
        require_at_least(1, epochs=self.epochs)
        require_at_least(0, new_pieces=self.new_pieces)
        require_positive(minutes=self.minutes, learning_rate=self.learning_rate)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        if isinstance(offers := self.inner.check(task, have | {ADAPTATION}), Refusal):
            return offers
        if task.kind == "multilabel":
            return Refusal("is not available for sets of labels")
        if ADAPTATION not in offers.uses_resources:
            return Refusal("needs a model with a pretrained text encoder, such as model=pretrained")
        return offers if POOL in have else Refusal("needs unlabelled text: give dataset.unlabelled", needs=POOL)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        texts = [as_string(example.input) for example in without_copies_of(data.main.train, data.pool)]
        message = "All the unlabelled text is also labelled or scored, so none is left to adapt on. Give other text."
        require(texts, message, key="dataset.unlabelled")
        adaptation = Adaptation(
            texts, AdaptationSettings(self.epochs, self.minutes, self.learning_rate, self.new_pieces)
        )
        return self.inner.fit(replace(data, resources={**data.resources, ADAPTATION: adaptation}), context, start)
