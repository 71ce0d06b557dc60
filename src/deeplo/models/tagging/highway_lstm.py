"""The role labeller of He et al. 2017, as Ikhwantri et al. 2018 change it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from deeplo.core.errors import require_at_least, require_fraction
from deeplo.core.examples import MAIN
from deeplo.core.learner import Context, Data, Offers, Refusal, wrong_kind
from deeplo.core.task import Task
from deeplo.models.nn.learner import NetworkLearner, labeller_offers, labeller_spec
from deeplo.models.nn.recurrence import Recurrence, recurrence_spec
from deeplo.models.vocabulary import extended
from deeplo.training.settings import Schedule

if TYPE_CHECKING:
    from deeplo.models.nn.stored import StoredNetwork

_SIZES = ("word_size", "char_size", "predicate_size", "hidden_size", "layers")


@dataclass(frozen=True, kw_only=True)
class HighwayLstm(NetworkLearner):
    """A highway LSTM tagger. Auxiliary targets always get a softmax head. Word vectors override `word_size`."""

    word_size: int = 50
    char_size: int = 50
    predicate_size: int = 100
    hidden_size: int = 300
    layers: int = 2
    dropout: float = 0.1
    word_dropout: float = 0.1
    head: Literal["softmax", "crf"] = "crf"
    recurrence: Recurrence | None = None
    schedule: Schedule = Schedule(optimizer="adadelta", learning_rate=1.0, min_epochs=10, max_epochs=50, patience=3)

    def __post_init__(self) -> None:
        require_at_least(1, **{name: getattr(self, name) for name in _SIZES})
        require_fraction(dropout=self.dropout, word_dropout=self.word_dropout)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        offers = labeller_offers("chars", "words", "predicate", "context", head=self.head)
        return wrong_kind(task, "tagging", sees_focus=True) or offers

    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        """Build a target's network. Its input vocabularies cover all targets, so that they can share any part."""
        from deeplo.models.tagging.highway_lstm_network import HighwayLstmNetwork

        words = {word for each in data.targets.values() for example in each.train for word in example.input}
        spec = {name: getattr(self, name) for name in (*_SIZES, "dropout", "word_dropout")} | {
            "words": extended(earlier.get("words", []), map(str.lower, words)),
            "characters": extended(earlier.get("characters", []), "".join(words)),
            **recurrence_spec(self.recurrence),
        }
        head = self.head if target == MAIN else "softmax"
        return HighwayLstmNetwork(spec | labeller_spec(data, target, head, earlier), data.vectors)
