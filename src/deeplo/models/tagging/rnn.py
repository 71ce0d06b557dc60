"""One recurrent layer under a linear output: the network on which Miceli Barone 2018 compares layers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import mode
from typing import TYPE_CHECKING, Any

from deeplo.core.errors import require_at_least
from deeplo.core.examples import Text
from deeplo.core.learner import Context, Data, Offers, Refusal, wrong_kind
from deeplo.core.task import Task
from deeplo.models.nn.learner import NetworkLearner, labeller_spec
from deeplo.models.nn.recurrence import Recurrence, recurrence_spec
from deeplo.models.tagging.rnn_inputs import numbers_of, steps_of
from deeplo.models.vocabulary import extended
from deeplo.training.settings import Schedule

if TYPE_CHECKING:
    from deeplo.models.nn.stored import StoredNetwork

_EXAMPLES_LOOKED_AT = 100


@dataclass(frozen=True, kw_only=True)
class Rnn(NetworkLearner):
    """A left-to-right RNN. It reads tokens as one-hot vectors, and a text such as `0.5;1 0.2;0` as numbers."""

    hidden_size: int = 128
    recurrence: Recurrence | None = None
    schedule: Schedule = Schedule(batch_size=20, optimizer="rmsprop", max_epochs=20, patience=5)

    def __post_init__(self) -> None:
        require_at_least(1, hidden_size=self.hidden_size)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        labels = task.kind != "regression"
        return wrong_kind(task, "tagging", "classification", "regression") or Offers(
            probabilities=labels,
            continues=True,
            stops_early=True,
            is_test_bed=True,
            parts=("context",),
            softmax_head=labels,
        )

    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        """Build a target's network. Its symbols cover all targets, so that they can share the recurrent layer."""
        from deeplo.models.tagging.rnn_network import RnnNetwork, RnnRegressionNetwork

        texts = [example.input for each in data.targets.values() for example in each.train]
        channels = earlier.get("channels", _channels(texts[:_EXAMPLES_LOOKED_AT]))
        symbols = () if channels else (step for text in texts for step in steps_of(text))
        spec = {"hidden_size": self.hidden_size, "channels": channels, **recurrence_spec(self.recurrence)}
        spec["symbols"] = extended(earlier.get("symbols", []), symbols)
        if data.targets[target].task.kind == "regression":
            return RnnRegressionNetwork(spec | {"head": "softmax", "per_token": False, "labels": ["value"]})
        return RnnNetwork(spec | labeller_spec(data, target, "softmax", earlier))


def _channels(texts: list[Text]) -> int:
    """Return how many numbers each step has in most texts, or 0 if the texts are not numeric."""
    return mode(0 if (numbers := numbers_of(text)) is None else numbers.shape[1] for text in texts)
