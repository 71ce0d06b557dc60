"""The tagger of Hedderich and Klakow 2018, which sees each word in a window of fixed vectors."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from deeplo.core.errors import require_at_least, require_fraction
from deeplo.core.learner import Context, Data, Offers, Refusal, wrong_kind
from deeplo.core.needs import VECTORS
from deeplo.core.spans import as_inside, is_span_tag
from deeplo.core.task import Task
from deeplo.models.classification.mean_vectors import NO_VECTORS
from deeplo.models.nn.learner import NetworkLearner, labeller_offers, labeller_spec
from deeplo.models.nn.recurrence import Recurrence, recurrence_spec
from deeplo.training.settings import Schedule

if TYPE_CHECKING:
    from deeplo.models.nn.stored import StoredNetwork

_ARCHITECTURE = ("window", "hidden_size", "dense_size", "dropout", "casing")


@dataclass(frozen=True, kw_only=True)
class WindowBilstm(NetworkLearner):
    """Tags a word from the `window` words on each side. `casing` adds features for capitals and digits.

    With `scheme="io"`, as in the paper, B- and I- tags are one class, so adjacent spans of one type merge.
    """

    window: int = 3
    hidden_size: int = 300
    dense_size: int = 100
    dropout: float = 0.0
    casing: bool = True
    scheme: Literal["io", "bio"] = "io"
    recurrence: Recurrence | None = None
    schedule: Schedule = Schedule(batch_size=4, min_epochs=40, max_epochs=40)

    def __post_init__(self) -> None:
        require_at_least(0, window=self.window)
        require_at_least(1, hidden_size=self.hidden_size, dense_size=self.dense_size)
        require_fraction(dropout=self.dropout)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        if refusal := wrong_kind(task, "tagging"):
            return refusal
        if VECTORS not in have:
            return Refusal(NO_VECTORS, needs=VECTORS)
        return labeller_offers("context", "dense")

    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        from deeplo.models.tagging.window_bilstm_network import WindowBilstmNetwork

        spec = labeller_spec(data, target, "softmax", earlier) | recurrence_spec(self.recurrence)
        if self.scheme == "io" and all(map(is_span_tag, spec["labels"])):
            spec["labels"] = list(dict.fromkeys(map(as_inside, spec["labels"])))
        return WindowBilstmNetwork(spec | {name: getattr(self, name) for name in _ARCHITECTURE}, data.vectors)
