"""Labels for other targets than the main one."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from deeplo.core.errors import InputError, amount, require, require_at_least
from deeplo.core.examples import MAIN, Corpus, Example, Text
from deeplo.core.learner import Data, Offers, Target
from deeplo.core.needs import AUXILIARY, auxiliary_target
from deeplo.core.sampling import take_budget
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin
from deeplo.datasets.resource import Corpora, Loaded, Regroup, Resource
from deeplo.tasks import task_named


@dataclass(frozen=True, kw_only=True)
class Auxiliary:
    """Another target's labels come from its own files, a named `dataset`, or a `column` of the main file.

    `task` is the main task unless given. `size` limits it to its first tokens or examples.
    """

    task: str | None = None
    train: Path | None = None
    dev: Path | None = None
    column: int | str | None = None
    dataset: Dataset | None = None
    size: int | None = None

    def __post_init__(self) -> None:
        require(self.train or self.dataset or self.column, "Give it a file as train, or a column of the main file.")
        require_at_least(1, size=self.size)


@dataclass(frozen=True, kw_only=True)
class AuxiliaryTargets(Resource):
    """Auxiliary labels become `Data.targets`. A named dataset gives a mapping from names to `Auxiliary`."""

    name = AUXILIARY

    auxiliary: Path | Mapping[str, Auxiliary] | None = field(default=None, hash=False)

    def __post_init__(self) -> None:
        require(MAIN not in self.targets(), f"auxiliary cannot hold a target named {MAIN}. Rename it.", key=AUXILIARY)

    def targets(self, dataset: Dataset | None = None) -> Mapping[str, Auxiliary]:
        """Return the targets that `dataset` has built in, followed by the user's."""
        given = {AUXILIARY: Auxiliary(train=self.auxiliary)} if isinstance(self.auxiliary, Path) else self.auxiliary
        return {**(dataset.built_in_resources() if dataset else {}).get(AUXILIARY, {}), **(given or {})}

    def provides(self, dataset: Dataset, has_pool: bool) -> Iterable[str]:
        return [auxiliary_target(name, target.task) for name, target in self.targets(dataset).items()]

    def usage(self, dataset: Dataset, offers: Offers, has_vectors: bool) -> Mapping[str, bool]:
        return {AUXILIARY: offers.uses_auxiliary} if self.auxiliary else {}

    def files(self) -> list[Path]:
        return [target.train for target in self.targets().values() if target.train]

    def pins(self, dataset: Dataset) -> Iterable[Pin]:
        return [pin for target in self.targets(dataset).values() if target.dataset for pin in target.dataset.pins()]

    def load(self, dataset: Dataset, task: Task) -> Loaded:
        return _LoadedTargets(targets=load_auxiliaries(dataset, task))


@dataclass(frozen=True, kw_only=True)
class _LoadedTargets(Loaded):
    targets: Mapping[str, "AuxiliaryExamples"]

    def summary(self, task: Task, corpora: Corpora) -> Sequence[str]:
        return [
            f"Read the auxiliary target {name} ({target.task.name}): "
            f"{'a column of train' if target.is_column else amount(target.task.counts(target.train))}."
            for name, target in self.targets.items()
        ]

    def extend(self, corpora: Corpora) -> Corpora:
        return with_columns(corpora, self.targets)

    def regrouped(self, regroup: Regroup) -> Self:
        return replace(self, targets={name: replace(t, train=regroup(t.train)) for name, t in self.targets.items()})

    def add_to(self, data: Data, held_out: frozenset[str]) -> Data:
        targets = {name: target.target(data.main, held_out) for name, target in self.targets.items()}
        return replace(data, targets={**data.targets, **targets})


@dataclass(frozen=True)
class AuxiliaryExamples:
    """The examples of one auxiliary target are labelled under its `name`. A column labels the main examples."""

    name: str
    task: Task
    train: Sequence[Example]
    dev: Sequence[Example]
    is_column: bool

    def target(self, main: Target, held_out: frozenset[str]) -> Target:
        """Return the target for one fit. A column gives labels only for the examples that `main` trains on."""
        train: Sequence[Example]
        if not self.is_column:
            train = [example for example in self.train if example.group not in held_out]
        elif self.task.kind == main.task.kind:
            train = tuple(example for example in main.train if self.name in example.labels)
        else:
            train = [
                Example(f"{sentence.id}.{position}", sentence.group, word, {self.name: label})
                for sentence in main.train
                for position, (word, label) in enumerate(zip(sentence.input, sentence.labels[self.name], strict=True))
                if label
            ]
        if not train:
            raise InputError(
                f"Of {self.name}, nothing is left once all that is scored is taken out. Give it other text."
            )
        return Target(self.task, train, self.dev)

    def column(self, main: Corpus) -> list[Text | None]:
        """Return its label for each main example, or None. Word pairs, such as lemmas, give one for each word."""
        if isinstance(main.examples[0].input, tuple) and self.task.kind == "transduction":
            return self._word_labels(main)
        own: defaultdict[tuple[object, ...], deque[Text]] = defaultdict(deque)
        for example in self.train:
            own[_place(example), example.input, example.focus].append(example.labels[self.name])
        found = (own[_place(example), example.input, example.focus] for example in main.examples)
        labels = [waiting.popleft() if waiting else None for waiting in found]
        if not any(labels):
            key = f"dataset.auxiliary.{self.name}"
            raise InputError(f"{key} is a column, but for other inputs than the main task's. Check its task.", key=key)
        return labels

    def _word_labels(self, main: Corpus) -> list[Text | None]:
        starts = sorted(map(_place, (*main.examples, *main.unlabelled)))
        pairs: defaultdict[tuple[str, int], deque[Example]] = defaultdict(deque)
        for pair in self.train:
            pairs[starts[max(bisect_right(starts, _place(pair)) - 1, 0)]].append(pair)

        def label(word: str, own: deque[Example]) -> str:
            return str(own.popleft().labels[self.name]) if own and own[0].input == word else ""

        return [tuple(label(word, pairs[_place(example)]) for word in example.input) for example in main.examples]


def _place(example: Example) -> tuple[str, int]:
    return str(example.file), example.line or 0


def load_auxiliaries(dataset: Dataset, main_task: Task) -> dict[str, AuxiliaryExamples]:
    targets = dataset.resource(AuxiliaryTargets).targets(dataset)
    return {name: _load(name, target, dataset, main_task) for name, target in targets.items()}


def _load(name: str, auxiliary: Auxiliary, main: Dataset, main_task: Task) -> AuxiliaryExamples:
    task = task_named(auxiliary.task or main_task.name)
    if task.kind == main_task.kind == "language_modelling":
        task = main_task  # both texts are cut into the same kind of item
    is_column = auxiliary.train is None and auxiliary.dataset is None
    if is_column and (layer := str(auxiliary.column)) in (own := main.load(main_task)["train"].examples)[0].labels:
        # The main task has read this column itself, as it must where a sentence gives several examples.
        return AuxiliaryExamples(
            name, task, [replace(example, labels={name: example.labels[layer]}) for example in own], (), True
        )
    source = (
        replace(main, test=None, unlabelled=None) if is_column else auxiliary.dataset or Dataset(encoding=main.encoding)
    )
    source = replace(source, train=auxiliary.train or source.train, dev=auxiliary.dev, label_column=auxiliary.column)
    corpora = source.load(task)
    train: Sequence[Example] = corpora["train"].examples
    if auxiliary.size is not None and not is_column:
        train = take_budget(train, task, auxiliary.size, None)[0]
    # A named dataset's own dev set is used only as far as its dev_size asks, since checking it every epoch is slow.
    dev: Sequence[Example] = corpora["dev"].examples if auxiliary.dev else ()
    if auxiliary.dataset is not None and source.dev_size and "dev" in corpora:
        dev = take_budget(corpora["dev"].examples, task, source.dev_size, None)[0]
    # A named dataset may group its examples by position, and those of another one have the same positions.
    positions = ("train:", "dev:") if auxiliary.dataset else ()
    train, dev = (
        [
            replace(
                example,
                id=f"{name}:{example.id}",
                group=f"{name}:{example.group}" if example.group.startswith(positions) else example.group,
                labels={name: example.label},
                document=None,
            )
            for example in part
        ]
        for part in (train, dev)
    )
    return AuxiliaryExamples(name, task, train, dev, is_column)


def with_columns(corpora: Mapping[str, Corpus], auxiliaries: Mapping[str, AuxiliaryExamples]) -> Mapping[str, Corpus]:
    """Add the labels of the other columns to each training example."""
    examples = corpora["train"].examples
    for name, auxiliary in auxiliaries.items():
        if auxiliary.is_column:
            pairs = zip(examples, auxiliary.column(corpora["train"]), strict=True)
            examples = tuple(
                example if label is None else replace(example, labels={**example.labels, name: label})
                for example, label in pairs
            )
    return {**corpora, "train": replace(corpora["train"], examples=examples)}
