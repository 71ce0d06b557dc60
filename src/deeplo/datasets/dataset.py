"""The user's files, and the base of every named dataset."""

import functools
import inspect
from abc import ABCMeta
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar, cast

from deeplo.core.errors import InputError, require
from deeplo.core.examples import Corpus
from deeplo.core.needs import ANNOTATOR, POOL, TARGET_SENTENCES
from deeplo.core.read_options import ReadOptions
from deeplo.core.system.files import content_hash
from deeplo.core.task import Task
from deeplo.datasets.downloads import Pin
from deeplo.datasets.resource import Resource, registry
from deeplo.datasets.split_options import SplitOptions
from deeplo.datasets.user_files import read_role, with_pool
from deeplo.tasks.translation.images import require_one_width
from deeplo.tasks.translation.scores import bleu_tokenizer_for
from deeplo.tasks.translation.task import Translation

Labelled = Path | tuple[Path, ...]
"""One file or several. In translation, files of plain text are the aligned sides of pairs."""

SPLITS = ("train", "dev", "test")
OWN_ROLES = (*SPLITS, "unlabelled")
"""The roles that belong to no resource."""

R = TypeVar("R", bound=Resource)


class _TakesResourceKeys(ABCMeta):
    """Lets a dataset's constructor take the keys of each registered resource, as in `Dataset(noisy=path)`."""

    def __call__(cls, *, resources: Mapping[str, Resource] | None = None, **keys: Any) -> Any:
        given = dict(resources or {})
        for name, kind in registry().items():
            own = {key.name: keys.pop(key.name) for key in fields(kind) if key.name in keys}
            if (resource := replace(given.pop(name, kind()), **own)) != kind():
                given[name] = resource
        return super().__call__(resources=given, **keys)

    @property
    def __signature__(cls) -> inspect.Signature:
        constructors = (cast(Any, cls).__init__, *registry().values())
        every = (parameter for one in constructors for parameter in inspect.signature(one).parameters.values())
        return inspect.Signature(
            [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in every if parameter.name != "self"]
        )


@dataclass(frozen=True, kw_only=True)
class Dataset(SplitOptions, ReadOptions, metaclass=_TakesResourceKeys):
    """A dataset says where examples come from, and how many of them a run may use.

    A named dataset defines `tasks` and `built_in`, and perhaps `pins` and `built_in_resources`. A file that the user
    gives takes the place of its split. `resources` holds the settings of all that it has besides labels.
    """

    train: Labelled | None = None
    dev: Labelled | None = None
    test: Labelled | None = None
    unlabelled: Labelled | None = None
    language: str | None = None
    resources: Mapping[str, Resource] = field(default_factory=dict, hash=False)
    train_is_accepted: bool = False
    """`accept` wrote train, in the usual layout, so the keys that describe files are about the others."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.language is not None and (languages := self.languages()) is not None:
            advice = f"Choose from: {', '.join(languages)}." if languages else "It has no choice of language. Drop it."
            require(
                self.language in languages,
                f"language is {self.language}, which this dataset lacks. {advice}",
                key="language",
            )

    def languages(self) -> Sequence[str] | None:
        """List the values that `language` may have, or return None if the dataset checks it by itself."""
        return ()

    def tasks(self) -> Sequence[str] | None:
        """Name the tasks that it has labels for, or return None if that depends on the user's files."""
        return None

    def pins(self) -> Sequence[Pin]:
        """List the public files that `built_in` reads."""
        return ()

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        """Return the dataset's own examples, by split."""
        return {}

    def built_in_resources(self) -> Mapping[str, Any]:
        """Return the dataset's own resources, by name. One that is slow to read is given as a function."""
        return {}

    def resource(self, kind: type[R]) -> R:
        """Return the settings of one of deeplo's own resources."""
        return cast(R, self.resources.get(kind.name) or kind())

    def given(self) -> list[Resource]:
        """Return the resources that the user or the named dataset gives."""
        every = {name: kind() for name, kind in registry().items()} | dict(self.resources)
        return [resource for resource in every.values() if resource.is_given(self)]

    def all_pins(self) -> list[Pin]:
        return [*self.pins(), *(pin for resource in self.given() for pin in resource.pins(self))]

    def lacks_train(self) -> bool:
        """Whether it has no training examples from its own domain, so that a resource may stand in for them."""
        return self.train is None and self.tasks() is None

    def has_no_labels(self) -> bool:
        """Whether train is empty, because a resource such as related data is all there is to learn from."""
        is_missing = self.lacks_train() and "train" not in self.files()
        return is_missing and any(resource.stands_in_for_train for resource in self.given())

    def paths(self, task: Task | None = None) -> dict[str, tuple[Path, ...]]:
        """Return the user's files of examples, by role. Some resources have a role only for some tasks."""
        given = {role: getattr(self, role) for role in OWN_ROLES}
        for resource in self.resources.values():
            given |= resource.roles(self, task)
        return {role: files if isinstance(files, tuple) else (files,) for role, files in given.items() if files}

    def files(self) -> dict[str, Path]:
        """Return the file that holds the inputs of each role."""
        return {role: paths[0] for role, paths in self.paths().items()}

    def require_fit_for(self, task: Task) -> None:
        for resource in self.given():
            resource.require_fit_for(self, task)
        if (tasks := self.tasks()) is None:
            message = "Give your labelled file as dataset.train=FILE, or pick a dataset from `deeplo list`."
            require("train" in self.files() or self.has_no_labels(), message)
        else:
            require(task.name in tasks, f"This dataset has labels for {' and '.join(tasks)}, not for task={task.name}.")

    def have(self, task: Task | None = None) -> frozenset[str]:
        """Name what it gives a learner besides labels. With a task, it reads train to find unlabelled rows."""
        has_rest = self.size is not None and self.unlabelled is None
        has_pool = has_rest or self.unlabelled or self.transductive or (task and self._has_unlabelled_rows(task))
        own = {POOL: has_pool, ANNOTATOR: has_rest and not self.transductive}
        provided = (name for resource in self.given() for name in resource.provides(self, bool(has_pool)))
        return frozenset([*(name for name, is_there in own.items() if is_there), *provided])

    def _has_unlabelled_rows(self, task: Task) -> bool:
        if "train" not in self.paths() or task.kind == "language_modelling":
            return False
        try:
            return bool(self.read(task, "train").unlabelled)
        except (InputError, OSError):
            return True  # so that the file's own error, which `load` raises, is not hidden behind the lack of a pool

    def source(self) -> "Dataset":
        """Return the dataset without the settings for splitting. Runs with equal sources share one reading."""
        resources = {name: resource for name, resource in self.resources.items() if resource.is_read}
        return replace(self, resources=resources, **asdict(SplitOptions()))

    def task_for(self, task: Task) -> Task:
        """Adapt the task to this data. A resource may change it, and BLEU's tokenizer is chosen for the script."""
        for resource in self.given():
            task = resource.task_for(self, task)
        if isinstance(task, Translation) and task.bleu_tokenizer == "auto":
            role = next((role for role in SPLITS if role in self.paths()), None)
            references = [str(example.label) for example in self.read(task, role).examples] if role else []
            return replace(task, bleu_tokenizer=bleu_tokenizer_for(references))
        return task

    def load(self, task: Task) -> Mapping[str, Corpus]:
        """Read the corpora by role. There is always one for `train`. Recent ones are kept in memory."""
        self.require_fit_for(task)
        task = self.task_for(task)
        read = [path for paths in (*self.paths(task).values(), [self.images]) for path in paths if path]
        with_roles = {name: resource for name, resource in self.resources.items() if resource.roles(self, task)}
        return _load(replace(self.source(), resources=with_roles), task, tuple(map(content_hash, read)))

    def read(self, task: Task, role: str) -> Corpus:
        """Read the user's files for one role."""
        options = self.read_options()
        if isinstance(task, Translation):  # so that one reading serves before and after `task_for`
            task = replace(task, bleu_tokenizer="auto")
        if role not in (*SPLITS, TARGET_SENTENCES) or (role == "train" and self.train is None):
            options = replace(options, images=None)  # pictures belong to the domain's own captions
        if role == "train" and self.train_is_accepted:
            options = replace(options, encoding=None, format=None, text_column=None, label_column=None)
            options = replace(options, delimiter=None, quote=None, header=None)
        return read_role(task, self.paths(task)[role], options, role)

    def read_options(self) -> ReadOptions:
        return ReadOptions(**{key.name: getattr(self, key.name) for key in fields(ReadOptions)})


@functools.lru_cache(maxsize=4)
def _load(dataset: Dataset, task: Task, contents: tuple[str, ...]) -> Mapping[str, Corpus]:
    corpora = {"train": Corpus(()), **dataset.built_in(task)}
    for role in dataset.paths(task):
        corpora[role] = dataset.read(task.trained_on(corpora["train"]) if role == "unlabelled" else task, role)
    corpora = with_pool(corpora)
    if dataset.images:
        require_one_width(dataset.images, corpora)
    ordered = {role: corpora[role] for role in (*OWN_ROLES, *sorted(corpora)) if role in corpora}
    return ordered if dataset.exact_labels else task.harmonised(ordered)
