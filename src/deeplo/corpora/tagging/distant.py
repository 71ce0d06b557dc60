"""Public corpora that come with distant labels (Hedderich et al. 2020)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from deeplo.core.examples import Corpus
from deeplo.core.needs import NOISY
from deeplo.core.read_options import ReadOptions
from deeplo.core.task import Task
from deeplo.corpora.pinned import PinnedCorpus
from deeplo.datasets.downloads import Pin, find_pin


@dataclass(frozen=True, kw_only=True)
class DistantCorpus(PinnedCorpus):
    """`relabelled` has the sentences of train with distant labels, and `further` more text that has only those."""

    relabelled: str
    further: str

    def pins(self) -> Sequence[Pin]:
        return (*super().pins(), self._pin(self.relabelled), self._pin(self.further))

    def built_in_resources(self) -> Mapping[str, Any]:
        return {NOISY: self.built_in_noisy}

    def built_in_noisy(self, task: Task) -> Corpus:
        """A few words of `relabelled` differ from those of train, so the two are paired by position."""
        train, relabelled, further = (
            task.read(self._pin(path).fetch(), ReadOptions(), name).examples
            for name, path in (("train", self.origin.train), ("train", self.relabelled), ("noisy", self.further))
        )
        twins = (replace(clean, labels=noisy.labels) for clean, noisy in zip(train, relabelled, strict=True))
        return Corpus((*further, *twins))

    def _pin(self, path: str) -> Pin:
        return find_pin(self.origin.task, self.origin.repository, path)
