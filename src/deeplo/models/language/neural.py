"""The neural language models."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from deeplo.core.errors import require_at_least, require_fraction
from deeplo.core.learner import Context, Data, Offers, Refusal, wrong_kind
from deeplo.core.needs import ICONS, VECTORS
from deeplo.core.task import Task
from deeplo.core.vectors.table import Vectors
from deeplo.models.nn.learner import NetworkLearner
from deeplo.models.nn.recurrence import Recurrence, recurrence_spec
from deeplo.tasks.language_modelling.icons import IconModelling
from deeplo.tasks.language_modelling.task import vocabulary_of
from deeplo.vectors.icons import about_icon_vectors, with_icon_vectors

if TYPE_CHECKING:
    from deeplo.models.nn.stored import StoredNetwork

_OFFERS = Offers(continues=True, stops_early=True, uses_vectors=True, parts=("embedding", "context"))


@dataclass(frozen=True, kw_only=True)
class Lstm(NetworkLearner):
    """Given word vectors stay fixed, and their dimension takes the place of `embedding_size`."""

    embedding_size: int = 100
    hidden_size: int = 200
    layers: int = 1
    dropout: float = 0.3
    recurrence: Recurrence | None = None

    def __post_init__(self) -> None:
        require_at_least(1, embedding_size=self.embedding_size, hidden_size=self.hidden_size, layers=self.layers)
        require_fraction(dropout=self.dropout)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return wrong_kind(task, "language_modelling") or _OFFERS

    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        from deeplo.models.language.lstm_network import LstmNetwork

        network = LstmNetwork(self._spec(data, earlier), _vectors(data, context))
        network.start_at_frequencies(data.targets[target].train)
        return network

    def _spec(self, data: Data, earlier: Mapping[str, Any]) -> dict[str, Any]:
        sizes = {name: getattr(self, name) for name in ("embedding_size", "hidden_size", "layers", "dropout")}
        return sizes | recurrence_spec(self.recurrence) | {"items": _items(data, earlier)}


@dataclass(frozen=True, kw_only=True)
class IconLstm(Lstm):
    """An LSTM over icons' vectors. Icons that training never saw are scored through theirs, times `unseen_weight`."""

    hidden_size: int = 100
    layers: int = 2
    dropout: float = 0.1
    unseen_weight: float = 2.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(0, unseen_weight=self.unseen_weight)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        if refusal := wrong_kind(task, "language_modelling"):
            return refusal
        if ICONS not in have:
            return Refusal("needs an icon set, such as dataset.icons=bliss", ICONS)
        return _OFFERS if VECTORS in have else Refusal("needs word vectors, such as embeddings=glove", VECTORS)

    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        from deeplo.models.language.icon_lstm_network import IconLstmNetwork, icon_traits, whitening

        task, vectors = data.main.task, _vectors(data, context)
        assert isinstance(task, IconModelling)
        assert vectors is not None
        spec, traits = self._spec(data, earlier), icon_traits(task.index)
        spec |= {"icons": traits, "unseen_weight": self.unseen_weight}
        spec |= whitening(dict.fromkeys([*traits, *spec["items"]]), vectors)
        network = IconLstmNetwork(spec | {key: earlier[key] for key in ("centre", "whitening") if earlier}, vectors)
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
        from deeplo.models.language.log_bilinear_network import LogBilinearNetwork

        size = self.embedding_size if data.vectors is None else data.vectors.dimension
        network = LogBilinearNetwork({"embedding_size": size, "window": self.window, "items": _items(data, earlier)})
        network.start_at_frequencies(data.targets[target].train)
        if (vectors := _vectors(data, context)) is not None:
            network.start_from(vectors)
        return network


def _vectors(data: Data, context: Context) -> Vectors | None:
    task = data.main.task
    if data.vectors is None or not isinstance(task, IconModelling):
        return data.vectors
    vectors = with_icon_vectors(data.vectors, task.icons)
    for notice in about_icon_vectors(task.icons, vectors):
        context.emit(notice)
    return vectors


def _items(data: Data, earlier: Mapping[str, Any]) -> list[str]:
    """The main target's vocabulary serves all, so that more text does not change what perplexity is measured over."""
    return list(dict.fromkeys([*earlier.get("items", []), *vocabulary_of(data.main.task, data.main.train)]))
