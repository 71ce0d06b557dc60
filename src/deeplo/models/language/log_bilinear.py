"""The log-bilinear language model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from deeplo.core.errors import require_at_least
from deeplo.core.learner import Context, Data, Offers, Refusal, wrong_kind
from deeplo.core.task import Task
from deeplo.models.language.neural import OFFERS, item_list, item_vectors
from deeplo.models.nn.learner import NetworkLearner
from deeplo.training.settings import Schedule

if TYPE_CHECKING:
    from deeplo.models.nn.stored import StoredNetwork


@dataclass(frozen=True, kw_only=True)
class LogBilinear(NetworkLearner):
    """Predicts an item from the last `window` items. Word vectors, if given, initialise its embeddings."""

    embedding_size: int = 100
    window: int = 4
    schedule: Schedule = Schedule(batch_size=16, learning_rate=0.003, max_epochs=40, patience=2)

    def __post_init__(self) -> None:
        require_at_least(1, embedding_size=self.embedding_size, window=self.window)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return wrong_kind(task, "language_modelling") or OFFERS

    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        from deeplo.models.language.log_bilinear_network import LogBilinearNetwork

        size = self.embedding_size if data.vectors is None else data.vectors.dimension
        network = LogBilinearNetwork({"embedding_size": size, "window": self.window, "items": item_list(data, earlier)})
        network.start_at_frequencies(data.targets[target].train)
        if (vectors := item_vectors(data, context)) is not None:
            network.start_from(vectors)
        return network
