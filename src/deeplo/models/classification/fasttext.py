"""A linear classifier on a bag of hashed n-grams (Joulin et al. 2017), as a network that strategies can train."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from deeplo.core.errors import require, require_at_least
from deeplo.core.learner import Context, Data, Fit, Offers, Refusal, wrong_kind
from deeplo.core.needs import VECTORS
from deeplo.core.task import Task
from deeplo.models.classification.ngrams import check_ngram_lengths, hashed_ngrams, texts_of
from deeplo.models.nn.learner import NetworkLearner, labeller_offers, labeller_spec
from deeplo.training.settings import Schedule

if TYPE_CHECKING:
    from deeplo.models.nn.stored import StoredNetwork

_ARCHITECTURE = ("embedding_size", "word_ngrams", "char_ngrams", "buckets")
_MOST_BUCKETS = 100_000_000
_LARGE_SET = 12_000
_BATCHES_OF_A_LARGE_SET = 64
_TEXTS_TO_CONVERGE = 160_000
_FEWEST_EPOCHS = 4


@dataclass(frozen=True, kw_only=True)
class FastText(NetworkLearner):
    """The fastText classifier. Unless `stop_early` is set, it runs all its epochs and holds out no labels."""

    embedding_size: int = 32
    word_ngrams: int = 2
    char_ngrams: int = 4
    buckets: int = 2_000_000
    stop_early: bool = False
    schedule: Schedule = Schedule(batch_size=64, learning_rate=0.03, max_epochs=15, patience=3)

    def __post_init__(self) -> None:
        require_at_least(1, embedding_size=self.embedding_size, buckets=self.buckets)
        require(
            self.buckets <= _MOST_BUCKETS,
            f"buckets must be at most {_MOST_BUCKETS}, not {self.buckets}.",
            key="buckets",
        )
        check_ngram_lengths(self.word_ngrams, self.char_ngrams)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        parts = ("ngrams", "vectors") if VECTORS in have else ("ngrams",)
        return wrong_kind(task, "classification") or replace(labeller_offers(*parts), stops_early=self.stop_early)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        if not self.stop_early:
            data = replace(data, targets={name: replace(each, stop=()) for name, each in data.targets.items()})
        scaled = replace(self, schedule=self._schedule_for(len(data.main.train)))
        return super(FastText, scaled).fit(data, context, start)

    def _schedule_for(self, texts: int) -> Schedule:
        """Give a large set larger batches, since each update visits the whole table, and fewer epochs."""
        if texts <= _LARGE_SET:
            return self.schedule
        epochs = max(_TEXTS_TO_CONVERGE // texts, _FEWEST_EPOCHS, self.schedule.min_epochs)
        batch_size = max(self.schedule.batch_size, -(-texts // _BATCHES_OF_A_LARGE_SET))
        return replace(self.schedule, batch_size=batch_size, max_epochs=min(epochs, self.schedule.max_epochs))

    def network(self, data: Data, target: str, context: Context, earlier: Mapping[str, Any]) -> StoredNetwork:
        """Build a network whose n-gram table covers the texts of all targets, so that they can share it."""
        from deeplo.models.classification.fasttext_network import FastTextNetwork

        known = earlier.get("seen", [])
        is_new = np.zeros(self.buckets, bool)
        for each in data.targets.values():
            for text in texts_of(each.train):
                is_new[hashed_ngrams(text, self.word_ngrams, self.char_ngrams) % self.buckets] = True
        is_new[known] = False
        spec = labeller_spec(data, target, "softmax", earlier) | {"seen": [*known, *np.flatnonzero(is_new).tolist()]}
        return FastTextNetwork(spec | {name: getattr(self, name) for name in _ARCHITECTURE}, data.vectors)
