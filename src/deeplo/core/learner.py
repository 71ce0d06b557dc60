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
    """A task with its labelled examples.

    Args:
        task: What the labels mean, and how they are scored.
        train: The examples to learn from.
        stop: Examples for choosing an epoch or a round, not for training.
        may_train_on_stop: Whether `stop` came out of the label budget, so that it may be trained on after the choice.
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
    """Everything that a learner may see. It never includes the test set.

    Args:
        targets: The labelled data by name: `main`, and any auxiliary targets.
        pool: Unlabelled examples.
        resources: Plain values by name, such as a list of examples under `noisy`.
        vectors: A table of word vectors.
        annotator: A source of labels for examples of the pool.

    >>> from deeplo.tasks import task_named
    >>> task = task_named("classification")
    >>> labelled, raw = [task.example("1", "sweet tea", "good")], [task.example("2", "sour milk")]
    >>> sorted(Data({"main": Target(task, labelled)}, pool=raw, resources={"stop_words": {"the"}}).have())
    ['pool', 'stop_words']
    """

    targets: Mapping[str, Target]
    pool: Sequence[Example] = ()
    resources: Mapping[str, Any] = field(default_factory=dict)
    vectors: Vectors | None = None
    annotator: Annotator | None = None

    @property
    def main(self) -> Target:
        return self.targets[MAIN]

    def have(self) -> frozenset[str]:
        """Return the names of what it holds besides the main labels, as `Learner.check` takes them."""
        given: dict[str, object] = {POOL: self.pool, VECTORS: self.vectors, ANNOTATOR: self.annotator}
        given[IMAGES] = any(map(image_of, chain(self.main.train, self.resources.get(TARGET_SENTENCES, ()))))
        auxiliary = (auxiliary_target(name, each.task.name) for name, each in self.targets.items() if name != MAIN)
        return frozenset([*(name for name, value in given.items() if value), *self.resources, *auxiliary])

    def with_train(self, train: Iterable[Example]) -> "Data":
        """The same data, with other training examples for the main target."""
        return replace(self, targets={**self.targets, MAIN: replace(self.main, train=tuple(train))})


@dataclass(frozen=True)
class Context:
    """What a fit needs besides data.

    Args:
        seed: The fit's only source of randomness.
        emit: A function that receives progress, findings and warnings.
        cache: A folder for results that are slow to compute again.

    >>> Context(seed=1).rng("shuffle").random() == Context(seed=1).rng("shuffle").random()
    True
    """

    seed: int = 0
    emit: Callable[[Event], None] = lambda event: None
    cache: Path = field(default_factory=cache_folder)

    def rng(self, purpose: str) -> random.Random:
        return seeded(self.seed, purpose)


def seeded(seed: int, purpose: str) -> random.Random:
    """Return a random generator for one purpose. Generators for different purposes do not affect each other."""
    return random.Random(f"{seed}/{purpose}")


@dataclass(frozen=True)
class Fit:
    """The result of `Learner.fit`.

    Args:
        model: The trained model.
        state: Whatever the learner needs to continue training from this model.
        artifacts: By-products by name, such as vector tables or an `Export`.
    """

    model: Model
    state: Any = None
    artifacts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Export:
    """A file for the user, saved beside the model under its name in `Fit.artifacts`. `write` is given its path.

    >>> artifacts = {"words.txt": Export(lambda path: path.write_text("tea"))}
    """

    write: Callable[[Path], None]


@dataclass(frozen=True)
class Offers:
    """The answer of a learner that accepts a task: what it does, for the runner and any strategy around it.

    >>> Offers(probabilities=True).stops_early
    False
    """

    probabilities: bool = False
    """Its predictions carry a probability for every class."""
    continues: bool = False
    """It can continue training from `start`."""
    stops_early: bool = False
    """It chooses something on `Target.stop`. Without a dev file, those examples come out of the label budget."""
    uses_vectors: bool = False
    uses_auxiliary: bool = False
    uses_noisy: bool = False
    """It uses noisy labels or gazetteers. They are not read for other learners."""
    uses_feedback: bool = False
    uses_images: bool = False
    uses_synthetic: bool = False
    """It trains on pairs whose inputs are made up, by itself or elsewhere."""
    uses_resources: tuple[str, ...] = ()
    """The names of any other resources that it uses."""
    reads_token_features: bool = False
    """It learns from the `TOKEN_FEATURES` among an example's features."""
    is_slow: bool = False
    """It is too slow for a strategy to give it a whole pool."""
    is_trivial: bool = False
    """It is a control, or a baseline that learns almost nothing."""
    is_test_bed: bool = False
    """It is there to study one of its layers, so a comparison tries it only if it is named or the task's default."""
    parts: tuple[str, ...] = ()
    """The named parts of its network, if it is one."""
    softmax_head: bool = False


@dataclass(frozen=True)
class Refusal:
    """The answer of a learner that cannot work with a task or with the data.

    Args:
        reason: Why not, in words that follow the learner's name.
        needs: The name of what it lacks, if giving that would help.

    >>> refusal = Refusal("needs unlabelled text: give dataset.unlabelled", needs="pool")
    """

    reason: str
    needs: str | None = None


class Learner(Protocol):
    """A model or a strategy. Any class with these two methods is one; docs/extending.md builds an example."""

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        """Say whether fitting can work. `have` names what `Data` will hold, such as `pool` or `noisy`."""

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        """Train a model, leaving `data` and `start` as they were."""


def check_granting(
    learner: Learner, task: Task, have: frozenset[str] = frozenset()
) -> tuple[Offers | Refusal, frozenset[str]]:
    """Check a learner, adding to `have` whatever it says it needs. Return its last answer and the added names."""
    granted = have
    while isinstance(answer := learner.check(task, granted), Refusal) and answer.needs and answer.needs not in granted:
        granted |= {answer.needs}
    return answer, granted - have


def wrong_kind(task: Task, *kinds: str, sees_focus: bool = False) -> Refusal | None:
    """Refuse a task that is of none of `kinds`, or that has a focus word unless the learner `sees_focus`."""
    if task.kind not in kinds:
        return Refusal(f"is made for {' and '.join(kinds)}, and {task.name} is {task.kind}")
    if task.has_focus and not sees_focus:
        return Refusal(f"does not see which word is the predicate, and the labels of {task.name} depend on that")
    return None
