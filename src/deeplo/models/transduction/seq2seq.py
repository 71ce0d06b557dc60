"""The attentional encoder-decoder over characters that Bollmann et al. 2018 train."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

from deeplo.core.errors import require_at_least, require_fraction
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.core.task import Task
from deeplo.models.nn.learner import NetworkLearner
from deeplo.models.nn.recurrence import Recurrence, recurrence_spec
from deeplo.models.vocabulary import extended
from deeplo.training.settings import Schedule

if TYPE_CHECKING:
    from deeplo.models.nn.stored import StoredNetwork

_SIZES = ("embedding_size", "hidden_size", "attention_size", "beam")
_RATES = ("dropout", "unknown_rate")


@dataclass(frozen=True, kw_only=True)
class SequenceLearner(NetworkLearner):
    """A learner whose network writes its output symbol by symbol."""

    optional_libraries: ClassVar[tuple[str, ...]] = ("numba",)

    min_updates: int = 300

    def __post_init__(self) -> None:
        require_at_least(0, min_updates=self.min_updates)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        """Train for at least `min_updates`. On a tiny set, early stopping would fire before any output is right."""
        batches = -(-len(data.main.train) // self.trainer.over(self.schedule).batch_size)
        needed = 0 if start is not None else min(-(-self.min_updates // max(batches, 1)), self.schedule.max_epochs)
        schedule = replace(self.schedule, min_epochs=max(self.schedule.min_epochs, needed))
        return NetworkLearner.fit(replace(self, schedule=schedule), data, context, start)


@dataclass(frozen=True, kw_only=True)
class Seq2Seq(SequenceLearner):
    """An encoder-decoder. Unlike the paper's, it learns to copy unknown characters, from `unknown_rate` of pairs."""

    embedding_size: int = 60
    hidden_size: int = 300
    attention_size: int = 64
    dropout: float = 0.2
    unknown_rate: float = 0.05
    beam: int = 5
    recurrence: Recurrence | None = None
    schedule: Schedule = Schedule(batch_size=50, learning_rate=0.002, min_epochs=10, patience=5)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(1, **{name: getattr(self, name) for name in _SIZES})
        require_fraction(**{name: getattr(self, name) for name in _RATES})

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return wrong_kind(task, "transduction") or Offers(
            continues=True, stops_early=True, parts=("encoder", "decoder", "attention")
        )

    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        """Build a target's network. Its alphabets cover all targets, so that they can share any part."""
        from deeplo.models.transduction.seq2seq_network import Seq2SeqNetwork

        pairs = {
            (example.input, example.labels[name])
            for name, each in data.targets.items()
            if each.task.kind == "transduction"
            for example in each.train
        }
        spec = {
            "source_characters": extended(earlier.get("source_characters", []), (c for x, _ in pairs for c in x)),
            "target_characters": extended(earlier.get("target_characters", []), (c for _, y in pairs for c in y)),
            "longest_source": max([earlier.get("longest_source", 0), *(len(x) for x, _ in pairs)]),
            "most_growth": max([earlier.get("most_growth", 0), *(len(y) - len(x) for x, y in pairs)]),
        }
        spec |= {name: getattr(self, name) for name in (*_SIZES, *_RATES)}
        return Seq2SeqNetwork(spec | recurrence_spec(self.recurrence))
