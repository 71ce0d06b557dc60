"""An LSTM language model over the vectors of icons."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from deeplo.core.errors import require_at_least
from deeplo.core.learner import Context, Data, Offers, Refusal, wrong_kind
from deeplo.core.needs import ICONS, VECTORS
from deeplo.core.task import Task
from deeplo.datasets.resources.icons import Icons
from deeplo.models.language.lstm import Lstm
from deeplo.models.language.neural import OFFERS, item_vectors
from deeplo.tasks.language_modelling.icons import IconModelling
from deeplo.training.settings import Schedule

if TYPE_CHECKING:
    from deeplo.models.nn.stored import StoredNetwork


@dataclass(frozen=True, kw_only=True)
class IconLstm(Lstm):
    """An LSTM over icon vectors. An icon unseen in training is scored by its vector, times `unseen_weight`."""

    hidden_size: int = 100
    layers: int = 2
    dropout: float = 0.1
    unseen_weight: float = 2.0
    schedule: Schedule = Schedule(batch_size=32, learning_rate=0.01, max_epochs=30, patience=2)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(0, unseen_weight=self.unseen_weight)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        if refusal := wrong_kind(task, "language_modelling"):
            return refusal
        if ICONS not in have and not isinstance(task, IconModelling):
            return Icons.refusal()
        return OFFERS if VECTORS in have else Refusal("needs word vectors, such as embeddings=glove", VECTORS)

    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        from deeplo.models.language.icon_lstm_network import IconLstmNetwork, icon_traits, whitening

        task, vectors = data.main.task, item_vectors(data, context)
        assert isinstance(task, IconModelling)
        assert vectors is not None
        spec, traits = self._spec(data, earlier), icon_traits(task.index)
        spec |= {"icons": traits, "unseen_weight": self.unseen_weight}
        spec |= whitening(dict.fromkeys([*traits, *spec["items"]]), vectors)
        network = IconLstmNetwork(spec | {key: earlier[key] for key in ("centre", "whitening") if earlier}, vectors)
        network.start_at_frequencies(data.targets[target].train)
        return network
