"""The hierarchical tagger of Plank et al. 2016, as Kann et al. 2018 train it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from deeplo.core.errors import require_at_least, require_fraction
from deeplo.core.learner import Context, Data, Offers, Refusal, wrong_kind
from deeplo.core.task import Task
from deeplo.models.nn.learner import NetworkLearner, labeller_offers, labeller_spec
from deeplo.models.nn.recurrence import Recurrence, recurrence_spec
from deeplo.models.vocabulary import extended
from deeplo.training.settings import Schedule

if TYPE_CHECKING:
    from deeplo.models.nn.stored import StoredNetwork

_ARCHITECTURE = ("char_size", "word_size", "hidden_size", "char_dropout", "word_dropout", "noise")


@dataclass(frozen=True, kw_only=True)
class CharBilstm(NetworkLearner):
    """A BiLSTM over each word's characters, under one over the sentence. The paper gives no value for `noise`.

    With `dropout_by_count`, a dropout of α hides a word or character seen n times with probability α / (α + n).
    """

    optional_libraries: ClassVar[tuple[str, ...]] = ("numba",)

    char_size: int = 300
    word_size: int = 64
    hidden_size: int = 100
    char_dropout: float = 0.25
    word_dropout: float = 0.25
    dropout_by_count: bool = False
    short_embeddings: bool = False
    noise: float = 0.2
    head: Literal["softmax", "crf"] = "softmax"
    recurrence: Recurrence | None = None
    schedule: Schedule = Schedule(min_epochs=75, max_epochs=300)

    def __post_init__(self) -> None:
        require_at_least(1, char_size=self.char_size, word_size=self.word_size, hidden_size=self.hidden_size)
        require_at_least(0, noise=self.noise)
        require_fraction(char_dropout=self.char_dropout, word_dropout=self.word_dropout)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return wrong_kind(task, "tagging") or labeller_offers("chars", "words", "context", head=self.head)

    def has_network_for(self, task: Task, have: frozenset[str]) -> bool:
        return wrong_kind(task, "tagging", "transduction") is None

    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        """Build a target's network. Its input vocabularies cover all targets, so that they can share any part.

        Where one of them rewrites words, each word starts with a symbol for its task, as in the paper.
        """
        from deeplo.models.tagging.char_bilstm_decoder import CharacterDecoder
        from deeplo.models.tagging.char_bilstm_network import CharBilstmNetwork

        texts = [example.input for each in data.targets.values() for example in each.train]
        words = {word for text in texts if not isinstance(text, str) for word in text}
        strings = {text for text in texts if isinstance(text, str)}
        symbols = {name: f"<{name}>" for name in data.targets} if strings else {}
        spec = {name: getattr(self, name) for name in _ARCHITECTURE} | {
            "characters": extended(earlier.get("characters", []), [*"".join(words | strings), *symbols.values()]),
            "task_symbol": symbols.get(target),
            **recurrence_spec(self.recurrence),
        }
        if data.targets[target].task.kind == "transduction":
            outputs = (character for example in data.targets[target].train for character in example.labels[target])
            return CharacterDecoder(spec | {"outputs": extended(earlier.get("outputs", []), outputs)})
        spec |= labeller_spec(data, target, self.head, earlier) | {"words": extended(earlier.get("words", []), words)}
        tagger = CharBilstmNetwork(spec, data.vectors)
        if self.dropout_by_count:
            tagger.drop_by_count([word for example in data.targets[target].train for word in example.input])
        if self.short_embeddings:
            tagger.shorten_embeddings()
        return tagger
