"""What a resource is: one thing besides labels that a dataset gives a learner."""

import functools
import importlib
import pkgutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Self

from deeplo.core.errors import Notice, require
from deeplo.core.events import Event, Listing
from deeplo.core.examples import Corpus, Example
from deeplo.core.learner import Data, Offers, Refusal
from deeplo.core.model import Model
from deeplo.core.task import Task
from deeplo.core.vectors.table import Vectors
from deeplo.datasets.downloads import Pin

AnyDataset = Any  # a `Dataset`, whose module imports this one
Corpora = Mapping[str, Corpus]
Regroup = Callable[[Sequence[Example]], Sequence[Example]]
_PACKAGE = "deeplo.datasets.resources"


@dataclass(frozen=True)
class Details:
    """This is what `inspect` adds for a resource. `vectors` replaces the table whose coverage it measures."""

    json: Any = None
    tables: Sequence[Listing] = ()
    notices: Sequence[Notice] = ()
    vectors: Vectors | None = None


@dataclass(frozen=True)
class Loaded:
    """A resource is read into plain `values` for `Data.resources`, `lines` that describe it, and warnings.

    A resource that holds examples overrides `regrouped` and `add_to`, to keep scored texts away from the learner.
    """

    values: Mapping[str, Any] = field(default_factory=dict)
    lines: Sequence[str] = ()
    notices: Sequence[Notice] = ()

    def summary(self, task: Task, corpora: Corpora) -> Sequence[str]:
        return self.lines

    def details(self, task: Task, corpora: Corpora, vectors: Vectors | None) -> Details:
        return Details()

    def extend(self, corpora: Corpora) -> Corpora:
        """Return the dataset's own examples with whatever this resource attaches to them."""
        return corpora

    def regrouped(self, regroup: Regroup) -> Self:
        """Pass its examples through `regroup`, which puts each into the group of its labelled near-duplicates."""
        return self

    def add_to(self, data: Data, held_out: frozenset[str]) -> Data:
        """Add the resource to the data of one fit. Examples in the `held_out` groups are scored, and must stay out."""
        return replace(data, resources={**self.values, **data.resources})

    def findings(self, train: Sequence[Example], model: Model, scored: Mapping[str, Sequence[Example]]) -> list[Event]:
        """Return what the report should show about a fitted model."""
        return []


@dataclass(frozen=True, kw_only=True)
class Resource:
    """The base of every resource. A subclass's fields are its settings; most subclasses define only `load`.

    Attributes:
        name: Its name in `have` and in `Data.resources`. The first setting is the one that switches it on.
        advice: What a user who lacks it should give, in words that follow "needs".
        kinds: The kinds of task that it suits, or none if it suits all.
        has_details: Whether `inspect --json` always has an entry of this name.
        is_read: False if its settings change nothing that is read, so that runs which differ in them share a reading.
        is_large: Whether a named dataset's own copy is too slow to read just for the summary.
        stands_in_for_train: Whether a learner that uses it can be fitted without any labels of the user's own.
    """

    name: ClassVar[str]
    advice: ClassVar[str] = ""
    kinds: ClassVar[tuple[str, ...]] = ()
    has_details: ClassVar[bool] = False
    is_read: ClassVar[bool] = True
    is_large: ClassVar[bool] = False
    stands_in_for_train: ClassVar[bool] = False

    @classmethod
    def refusal(cls) -> Refusal:
        """Return the answer of a learner that cannot work without this resource."""
        return Refusal(f"needs {cls.advice or f'dataset.{cls.name}'}", needs=cls.name)

    def is_given(self, dataset: AnyDataset) -> bool:
        return next(iter(vars(self).values())) is not None or self.name in dataset.built_in_resources()

    def require_fit_for(self, dataset: AnyDataset, task: Task) -> None:
        message = f"dataset.{self.name} is for {' and '.join(self.kinds)}, not for task={task.name}. Drop it."
        require(not self.kinds or task.kind in self.kinds, message, key=f"dataset.{self.name}")

    def provides(self, dataset: AnyDataset, has_pool: bool) -> Iterable[str]:
        """Return the names that it adds to `have`, without reading anything."""
        return (self.name,)

    def usage(self, dataset: AnyDataset, offers: Offers, has_vectors: bool) -> Mapping[str, bool]:
        """For each given key that a learner may ignore, say whether this one uses it. Unused keys get a note."""
        return {}

    def files(self) -> list[Path]:
        """List the user's files, so that they are read before any run starts."""
        return [value for value in vars(self).values() if isinstance(value, Path)]

    def pins(self, dataset: AnyDataset) -> Iterable[Pin]:
        """List the public files that it reads. They are downloaded first, and their hashes enter the run's id."""
        return ()

    def roles(self, dataset: AnyDataset, task: Task | None) -> Mapping[str, Path | tuple[Path, ...] | None]:
        """Name files that the task reads as it reads train. Their unscored examples become `Data.resources[role]`."""
        return {}

    def task_for(self, dataset: AnyDataset, task: Task) -> Task:
        return task

    def prepare(self, dataset: AnyDataset, corpora: Corpora, seed: int) -> tuple[Corpora, Iterable[Notice]]:
        """Change the examples just before a seed splits them."""
        return corpora, ()

    def load(self, dataset: AnyDataset, task: Task) -> Loaded:
        return Loaded()

    def load_for(self, dataset: AnyDataset, task: Task, offers: Offers, has_vectors: bool) -> Loaded:
        """Load it for one run. A large resource returns an empty `Loaded` if the learner has no use for it."""
        return self.load(dataset, task)


@functools.cache
def registry() -> Mapping[str, type[Resource]]:
    """Find deeplo's own resources, by name."""
    names = (module.name for module in pkgutil.iter_modules(importlib.import_module(_PACKAGE).__path__, f"{_PACKAGE}."))
    members = (member for name in names for member in vars(importlib.import_module(name)).values())
    kinds = (member for member in members if isinstance(member, type) and issubclass(member, Resource))
    return {kind.name: kind for kind in kinds if kind is not Resource}
