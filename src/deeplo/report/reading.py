"""Saying what was read."""

from collections.abc import Mapping
from dataclasses import replace

from deeplo.data.examples import Corpus
from deeplo.data.task import Task
from deeplo.datasets.noisy import NoisySource
from deeplo.report.tables import amount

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


def about_noisy(task: Task, source: NoisySource, corpora: Mapping[str, Corpus]) -> list[str]:
    lines = [f"Read noisy labels: {amount(task.counts(source.ready))}."] if source.ready else []
    if source.gazetteer is not None:
        sizes = (f"{label} {len(entries):,}" for label, entries in source.gazetteer.lists.items())
        lines.append(f"Read lists: {'; '.join(sizes)}.")
        if "unlabelled" in corpora:
            found = task.label_counts(replace(source, ready=()).examples(corpora["unlabelled"].examples))
            counts = (f"{label} {found[label]:,}" for label in source.gazetteer.lists)
            lines.append(f"In the unlabelled text they label: {'; '.join(counts)}.")
    return lines
