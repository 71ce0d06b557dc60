"""Saying what was read."""

from collections.abc import Mapping, Sequence

from deeplo.core.errors import amount
from deeplo.core.examples import Corpus
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.grouping import keeps_overlap
from deeplo.datasets.problems import nothing_to_learn, problems
from deeplo.report.console import Messages
from deeplo.runner import inputs

_PHRASES = {
    "text_column": "text in column {}",
    "label_column": "labels in column {}",
    "sheet": "sheet {}",
    "tokenize": "split at {}",
}


def described(facts: Mapping[str, str | int]) -> list[str]:
    return [_PHRASES.get(name, "{}").format(value) for name, value in facts.items()]


def one_line(task: Task, corpora: Mapping[str, Corpus]) -> str:
    train = corpora["train"]
    facts = described(train.facts)
    sizes = [f"{role} {amount(task.counts(corpus.examples))}" for role, corpus in corpora.items()]
    if labels := task.label_counts(train.examples):
        sizes.append(f"{len(labels):,} label{'' if len(labels) == 1 else 's'}")
    return f"Read {'; '.join(sizes)}" + (f" ({', '.join(facts)})." if facts else ".")


def download(sources: Sequence[tuple[Task, Dataset]], messages: Messages) -> None:
    for pin in inputs.pins_of(sources):
        if not pin.is_on_disk():
            messages.say(f"Downloading {pin}")
        pin.fetch()


def read_aloud(sources: Sequence[tuple[Task, Dataset]], messages: Messages) -> None:
    for task, dataset, corpora in inputs.read_ahead(sources):
        messages.say(one_line(task, corpora))
        for resource in dataset.given():
            if resource.files() or not resource.is_large:
                for line in resource.load(dataset, task).summary(task, corpora):
                    messages.say(line)
        for notice in problems(corpora, keeps_overlap(dataset, task)):
            messages.warn(notice)
        if error := nothing_to_learn(dataset, task, corpora):
            raise error
