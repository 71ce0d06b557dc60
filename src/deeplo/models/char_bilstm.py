"""The hierarchical tagger of Plank et al. 2016, as Kann et al. 2018 train it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from deeplo.data.errors import require_at_least, require_fraction
from deeplo.data.learner import Context, Data, Offers, Refusal, wrong_kind
from deeplo.data.task import Task
from deeplo.models.neural import NetworkLearner, labeller_spec
from deeplo.models.vocabulary import extended

if TYPE_CHECKING:
    from deeplo.models.networks.stored import StoredNetwork

_ARCHITECTURE = ("char_size", "word_size", "hidden_size", "char_dropout", "word_dropout", "noise")


@dataclass(frozen=True, kw_only=True)
class CharBiLSTM(NetworkLearner):
    """A BiLSTM over each word's characters, under one over the sentence. The paper gives no value for `noise`."""

    char_size: int = 300
    word_size: int = 64
    hidden_size: int = 100
    char_dropout: float = 0.25
    word_dropout: float = 0.25
    noise: float = 0.2
    head: Literal["softmax", "crf"] = "softmax"

    def __post_init__(self) -> None:
        require_at_least(1, char_size=self.char_size, word_size=self.word_size, hidden_size=self.hidden_size)
        require_at_least(0, noise=self.noise)
        require_fraction(char_dropout=self.char_dropout, word_dropout=self.word_dropout)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return wrong_kind(task, "tagging") or Offers(
            probabilities=True,
            continues=True,
            stops_early=True,
            uses_vectors=True,
            parts=("chars", "words", "context"),
            softmax_head=self.head == "softmax",
        )

    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        from deeplo.models.networks.hierarchical_tagger import HierarchicalTagger

        words = {word for example in data.targets[target].train for word in example.input}
        spec = labeller_spec(data, target, self.head, earlier) | {
            "words": extended(earlier.get("words", []), words),
            "characters": extended(earlier.get("characters", []), "".join(words)),
        }
        return HierarchicalTagger(spec | {name: getattr(self, name) for name in _ARCHITECTURE}, data.vectors)
