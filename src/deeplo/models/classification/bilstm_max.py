"""A text classifier with the architecture of InferSent (Conneau et al. 2017), trained on the labels at hand."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from deeplo.core.errors import require_at_least, require_fraction
from deeplo.core.learner import Context, Data, Offers, Refusal, wrong_kind
from deeplo.core.needs import VECTORS
from deeplo.core.task import Task
from deeplo.models.classification.mean_vectors import NO_VECTORS
from deeplo.models.nn.learner import NetworkLearner, labeller_offers, labeller_spec
from deeplo.models.nn.recurrence import Recurrence, recurrence_spec
from deeplo.training.settings import Schedule

if TYPE_CHECKING:
    from deeplo.models.nn.stored import StoredNetwork


@dataclass(frozen=True, kw_only=True)
class BilstmMax(NetworkLearner):
    """A BiLSTM with max pooling over the fixed vectors of a text's first `max_words` words."""

    optional_libraries: ClassVar[tuple[str, ...]] = ("numba",)

    hidden_size: int = 64
    dropout: float = 0.3
    max_words: int = 400
    recurrence: Recurrence | None = None
    schedule: Schedule = Schedule(batch_size=32, learning_rate=0.005, min_epochs=5, max_epochs=50, patience=5)

    def __post_init__(self) -> None:
        require_at_least(1, hidden_size=self.hidden_size, max_words=self.max_words)
        require_fraction(dropout=self.dropout)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        if refusal := wrong_kind(task, "classification"):
            return refusal
        if VECTORS not in have:
            return Refusal(NO_VECTORS, needs=VECTORS)
        return labeller_offers("context")

    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        from deeplo.models.classification.bilstm_max_network import BilstmMaxNetwork

        spec = {"hidden_size": self.hidden_size, "dropout": self.dropout, "max_words": self.max_words}
        spec |= recurrence_spec(self.recurrence)
        return BilstmMaxNetwork(spec | labeller_spec(data, target, "softmax", earlier), data.vectors)
