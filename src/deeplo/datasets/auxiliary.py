"""Labels for other targets than the main one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from deeplo.data.errors import InputError
from deeplo.data.examples import Corpus, Example
from deeplo.data.learner import Target
from deeplo.data.sampling import take_budget
from deeplo.data.task import Task
from deeplo.datasets.dataset import Auxiliary, Dataset
from deeplo.tasks import task_named


@dataclass(frozen=True)
class AuxiliaryExamples:
    """Their labels stand under the target's name. Those of a column belong to the main examples, one for one."""

    task: Task
    train: Sequence[Example]
    dev: Sequence[Example]
    is_column: bool

    def target(self, main: Target, held_out: frozenset[str]) -> Target:
        """A column has labels only for what the main target trains on, so it stays within the same draw."""
        train = main.train if self.is_column else [example for example in self.train if example.group not in held_out]
        if not train:
            raise InputError("Every auxiliary example is also held out for scoring. Give dataset.auxiliary other text.")
        return Target(self.task, train, self.dev)


def load_auxiliaries(dataset: Dataset, main_task: Task) -> dict[str, AuxiliaryExamples]:
    return {name: _load(name, each, dataset, main_task) for name, each in dataset.auxiliaries().items()}


def _load(name: str, auxiliary: Auxiliary, main: Dataset, main_task: Task) -> AuxiliaryExamples:
    task = task_named(auxiliary.task or main_task.name)
    is_column = auxiliary.train is None and auxiliary.dataset is None
    if is_column and task.kind != main_task.kind:
        raise InputError(
            f"dataset.auxiliary.{name} is a column of the main file, so its task must be {main_task.kind} too. "
            "To read that file for another kind of task, name it as the auxiliary's train."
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
    return AuxiliaryExamples(task, _labelled_as(name, train), _labelled_as(name, dev), is_column)


def _labelled_as(name: str, examples: Sequence[Example]) -> list[Example]:
    return [Example(f"{name}:{each.id}", each.group, each.input, {name: each.label}) for each in examples]


def with_columns(corpora: Mapping[str, Corpus], auxiliaries: Mapping[str, AuxiliaryExamples]) -> Mapping[str, Corpus]:
    """The corpora, with each training example also holding its labels from the other columns."""
    examples = corpora["train"].examples
    for name, auxiliary in auxiliaries.items():
        if not auxiliary.is_column:
            continue
        if [example.input for example in examples] != [example.input for example in auxiliary.train]:
            raise InputError(f"dataset.auxiliary.{name} reads other texts than the main task. Set dataset.text_column.")
        pairs = zip(examples, auxiliary.train, strict=True)
        examples = tuple(replace(example, labels={**example.labels, **other.labels}) for example, other in pairs)
    return {**corpora, "train": replace(corpora["train"], examples=examples)}
