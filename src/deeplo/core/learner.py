"""The learner protocol. `model=` and `strategy=` both select a learner, so strategies wrap models and each other."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

from deeplo.core.events import Event
from deeplo.core.examples import MAIN, Example
from deeplo.core.images import image_of
from deeplo.core.model import Model
from deeplo.core.needs import ANNOTATOR, IMAGES, POOL, TARGET_SENTENCES, VECTORS, auxiliary_target
from deeplo.core.system.files import cache_folder
from deeplo.core.task import Task
from deeplo.core.vectors.table import Vectors


@dataclass(frozen=True)
class Target:
    """A task with its labelled examples. Those in `stop` are for choosing an epoch or a round, not for training.

    If they came out of the label budget, a learner `may_train_on_stop` once it has chosen.
    """

    task: Task
    train: Sequence[Example]
    stop: Sequence[Example] = ()
    may_train_on_stop: bool = False


class Annotator(Protocol):
    def label(self, examples: Sequence[Example]) -> list[Example]:
        """The given examples of the pool, with their labels. They count as labels spent."""


@dataclass(frozen=True)
class Data:
    """All that a learner may see; never the test set. `pool` is unlabelled."""

    targets: Mapping[str, Target]
    pool: Sequence[Example] = ()
    resources: Mapping[str, Any] = field(default_factory=dict)
    vectors: Vectors | None = None
    annotator: Annotator | None = None

    @property
    def main(self) -> Target:
        return self.targets[MAIN]

    def have(self) -> frozenset[str]:
        """What it holds, in the words of `Learner.check`."""
        given: dict[str, object] = {POOL: self.pool, VECTORS: self.vectors, ANNOTATOR: self.annotator}
        given[IMAGES] = any(map(image_of, chain(self.main.train, self.resources.get(TARGET_SENTENCES, ()))))
        auxiliary = (auxiliary_target(name, each.task.name) for name, each in self.targets.items() if name != MAIN)
        return frozenset([*(name for name, value in given.items() if value), *self.resources, *auxiliary])

    def with_train(self, train: Iterable[Example]) -> "Data":
        """The same data, with other training examples for the main target."""
        return replace(self, targets={**self.targets, MAIN: replace(self.main, train=tuple(train))})


@dataclass(frozen=True)
class Context:
    """`seed` is a fit's only source of randomness; `cache` is a folder for what is slow to compute again."""

    seed: int = 0
    emit: Callable[[Event], None] = lambda event: None
    cache: Path = field(default_factory=cache_folder)

    def rng(self, purpose: str) -> random.Random:
        return seeded(self.seed, purpose)


def seeded(seed: int, purpose: str) -> random.Random:
    """A random stream for one purpose, so that drawing more for another does not move it."""
    return random.Random(f"{seed}/{purpose}")


@dataclass(frozen=True)
class Fit:
    """A model, the `state` that its learner needs to continue from it, and by-products such as vector tables."""

    model: Model
    state: Any = None
    artifacts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Export:
    """An artifact for the user. Its name in `Fit.artifacts` is that of the file, which is kept with the model."""

    write: Callable[[Path], None]


@dataclass(frozen=True)
class Offers:
    """What a learner does for a task, as far as the runner or a strategy around it needs to know."""

    probabilities: bool = False
    """Its predictions carry a probability for every class."""
    continues: bool = False
    """It goes on from `start`, where others fit afresh."""
    stops_early: bool = False
    """It chooses something on `Target.stop`. Without a dev file, those examples come out of the label budget."""
    uses_vectors: bool = False
    uses_auxiliary: bool = False
    uses_noisy: bool = False
    """It draws on noisy labels or gazetteers, which are read only then."""
    uses_feedback: bool = False
    uses_images: bool = False
    uses_synthetic: bool = False
    """It trains on pairs whose inputs are made up, by itself or elsewhere."""
    reads_cues: bool = False
    """It learns from the `CUES` among an example's features."""
    is_slow: bool = False
    """Each example costs it so much that a strategy should not hand it a whole pool."""
    is_trivial: bool = False
    """It is only there to be beaten: a baseline that learns next to nothing, or a control."""
    is_test_bed: bool = False
    """It is there to study one of its layers, so a comparison tries it only if it is named or the task's default."""
    parts: tuple[str, ...] = ()
    """The named parts of its network, if it is one."""
    softmax_head: bool = False


@dataclass(frozen=True)
class Refusal:
    """Why a learner cannot work, in words that follow its name, and what it `needs` if having that would help."""

    reason: str
    needs: str | None = None


class Learner(Protocol):
    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        """Whether fitting can work. `have` names what `Data` will hold, in the words of `needs`."""

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        """Train a model, leaving `data` and `start` as they were."""


def check_granting(
    learner: Learner, task: Task, have: frozenset[str] = frozenset()
) -> tuple[Offers | Refusal, frozenset[str]]:
    """A learner's answer once it is granted all that it `needs` beyond `have`, and what was granted."""
    granted = have
    while isinstance(answer := learner.check(task, granted), Refusal) and answer.needs and answer.needs not in granted:
        granted |= {answer.needs}
    return answer, granted - have


def wrong_kind(task: Task, *kinds: str, sees_focus: bool = False) -> Refusal | None:
    """The refusal of a learner that is made for other kinds of task, or that is blind to what this one asks about."""
    if task.kind not in kinds:
        return Refusal(f"is made for {' and '.join(kinds)}, and {task.name} is {task.kind}")
    if task.has_focus and not sees_focus:
        return Refusal(f"does not see which word is the predicate, and the labels of {task.name} depend on that")
    return None
