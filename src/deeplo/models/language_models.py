"""The neural language models."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from deeplo.data.errors import require_at_least, require_fraction
from deeplo.data.learner import Context, Data, Offers, Refusal, wrong_kind
from deeplo.data.task import Task
from deeplo.models.neural import NetworkLearner
from deeplo.tasks.language_modelling import vocabulary_of

if TYPE_CHECKING:
    from deeplo.models.networks.stored import StoredNetwork

_OFFERS = Offers(continues=True, stops_early=True, uses_vectors=True, parts=("embedding", "context"))


@dataclass(frozen=True, kw_only=True)
class Lstm(NetworkLearner):
    """Given word vectors stay fixed, and their dimension takes the place of `embedding_size`."""

    embedding_size: int = 100
    hidden_size: int = 200
    layers: int = 1
    dropout: float = 0.3

    def __post_init__(self) -> None:
        require_at_least(1, embedding_size=self.embedding_size, hidden_size=self.hidden_size, layers=self.layers)
        require_fraction(dropout=self.dropout)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return wrong_kind(task, "language_modelling") or _OFFERS

    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        from deeplo.models.networks.recurrent_predictor import RecurrentPredictor

        sizes = {name: getattr(self, name) for name in ("embedding_size", "hidden_size", "layers", "dropout")}
        network = RecurrentPredictor(sizes | {"items": _items(data, earlier)}, data.vectors)
        network.start_at_frequencies(data.targets[target].train)
        return network


@dataclass(frozen=True, kw_only=True)
class LogBilinear(NetworkLearner):
    """It sees the last `window` items. Given word vectors are where its own start, and set their size."""

    embedding_size: int = 100
    window: int = 4

    def __post_init__(self) -> None:
        require_at_least(1, embedding_size=self.embedding_size, window=self.window)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return wrong_kind(task, "language_modelling") or _OFFERS

    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        from deeplo.models.networks.log_bilinear_predictor import LogBilinearPredictor

        size = self.embedding_size if data.vectors is None else data.vectors.dimension
        network = LogBilinearPredictor({"embedding_size": size, "window": self.window, "items": _items(data, earlier)})
        network.start_at_frequencies(data.targets[target].train)
        if data.vectors is not None:
            network.start_from(data.vectors)
        return network


def _items(data: Data, earlier: Mapping[str, Any]) -> list[str]:
    """The main target's vocabulary serves all, so that more text does not change what perplexity is measured over."""
    return list(dict.fromkeys([*earlier.get("items", []), *vocabulary_of(data.main.task, data.main.train)]))
