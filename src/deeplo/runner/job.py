"""One planned run."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from deeplo.config.build import instantiate, leaves, with_paths
from deeplo.core.learner import Learner, Offers, Refusal
from deeplo.core.needs import ANNOTATOR, VECTORS
from deeplo.core.system.files import content_hash
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.store.formats import RUN_FORMAT
from deeplo.vectors.source import VectorSource

STARTING_SIZES = {"tokens": 200, "examples": 100}


@dataclass(frozen=True)
class Components:
    task: Task
    dataset: Dataset
    embeddings: VectorSource | None
    learner: Learner

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> "Components":
        task, dataset, embeddings, strategy = (
            instantiate(config[key], key) for key in ("task", "dataset", "embeddings", "strategy")
        )
        return cls(task, dataset, embeddings or None, strategy)._with_labels_to_ask_for()

    def _with_labels_to_ask_for(self) -> "Components":
        """Start a learner that asks for labels on a small budget, so that the rest of train is left to ask for."""
        if self.dataset.size is None and isinstance(answer := self.check(), Refusal) and answer.needs == ANNOTATOR:
            return replace(self, dataset=replace(self.dataset, size=STARTING_SIZES[self.task.unit]))
        return self

    @functools.cached_property
    def have(self) -> frozenset[str]:
        """The names of what the learner will be given. Planning and running both use this one answer."""
        return self.dataset.have(self.task) | (set() if self.embeddings is None else {VECTORS})

    def check(self) -> Offers | Refusal:
        return self.learner.check(self.task, self.have)


@dataclass(frozen=True, eq=False)
class Setup:
    """A run without its seed. `config` has the checked settings that affect the result, and `data` the files' hashes.

    `device` is the kind that it trains on, and `encoders` has the name, commit and usage of each one from the hub.
    """

    config: Mapping[str, Any]
    choices: Mapping[str, str]
    data: Mapping[str, str]
    libraries: Sequence[str]
    fingerprint: str
    device: str = "cpu"
    encoders: Sequence[Mapping[str, Any]] = ()

    def files_are_unchanged(self) -> bool:
        now = dict(leaves(with_paths(self.config, lambda path: f"sha256:{content_hash(path)}")))
        return all(now[key] == digest for key, digest in self.data.items() if key in now)


@dataclass(frozen=True)
class Job:
    """`axes` holds this run's value of each swept key."""

    id: str
    setup: Setup
    seed: int
    overrides: Sequence[str]
    axes: Mapping[str, str]

    @property
    def key(self) -> str:
        """The name of its folder in the store."""
        return f"{self.id}-{self.setup.fingerprint}"

    @property
    def label(self) -> str:
        choices = {key: self.setup.choices[key] for key in ("task", "model")}
        return " ".join(f"{key}={value}" for key, value in (self.axes or choices).items())

    def result(self, status: str, **fields: Any) -> dict[str, Any]:
        """The fields that every result has, then `fields`."""
        return {
            "format": RUN_FORMAT,
            "id": self.id,
            "fingerprint": self.setup.fingerprint,
            "status": status,
            "seed": self.seed,
            "overrides": list(self.overrides),
            "choices": dict(self.setup.choices),
            "device": self.setup.device,
            "encoders": list(self.setup.encoders),
        } | fields
