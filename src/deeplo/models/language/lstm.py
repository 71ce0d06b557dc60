"""An LSTM language model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from deeplo.core.errors import require_at_least, require_fraction
from deeplo.core.learner import Context, Data, Offers, Refusal, wrong_kind
from deeplo.core.task import Task
from deeplo.models.language.neural import OFFERS, item_list, item_vectors
from deeplo.models.nn.learner import NetworkLearner
from deeplo.models.nn.recurrence import Recurrence, recurrence_spec
from deeplo.training.settings import Schedule

if TYPE_CHECKING:
    from deeplo.models.nn.stored import StoredNetwork


@dataclass(frozen=True, kw_only=True)
class Lstm(NetworkLearner):
    """An LSTM language model. Word vectors, if given, stay fixed, and their dimension replaces `embedding_size`."""

    embedding_size: int = 100
    hidden_size: int = 200
    layers: int = 1
    dropout: float = 0.3
    recurrence: Recurrence | None = None
    schedule: Schedule = Schedule(batch_size=16, learning_rate=0.005, max_epochs=40, patience=2)

    def __post_init__(self) -> None:
        require_at_least(1, embedding_size=self.embedding_size, hidden_size=self.hidden_size, layers=self.layers)
        require_fraction(dropout=self.dropout)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return wrong_kind(task, "language_modelling") or OFFERS

    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        from deeplo.models.language.lstm_network import LstmNetwork

        network = LstmNetwork(self._spec(data, earlier), item_vectors(data, context))
        network.start_at_frequencies(data.targets[target].train)
        return network

    def _spec(self, data: Data, earlier: Mapping[str, Any]) -> dict[str, Any]:
        sizes = {name: getattr(self, name) for name in ("embedding_size", "hidden_size", "layers", "dropout")}
        return sizes | recurrence_spec(self.recurrence) | {"items": item_list(data, earlier)}
