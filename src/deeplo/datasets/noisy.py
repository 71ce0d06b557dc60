"""A dataset's unreliable labels: ready ones, and those that its feedback and its gazetteers give."""

import functools
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from deeplo.core.errors import InputError, Notice, quoted
from deeplo.core.examples import MAIN, Example, Text
from deeplo.core.learner import Target
from deeplo.core.needs import GAZETTEER, NOISY
from deeplo.core.spans import OUTSIDE
from deeplo.core.task import Task
from deeplo.datasets.dataset import Dataset
from deeplo.resources.feedback import feedback_of
from deeplo.resources.gazetteer import Gazetteer, MatchRules, lists_can_label
from deeplo.resources.name_lists import NameLists


@dataclass(frozen=True)
class NoisySource:
    ready: Sequence[Example] = ()
    gazetteer: Gazetteer | None = None
    notices: Sequence[Notice] = ()
    classes: frozenset[str] = frozenset()

    def examples(self, texts: Iterable[Example]) -> list[Example]:
        """The ready examples, and those of `texts` that get a label otherwise and that have no ready one."""
        done = {example.group for example in self.ready}
        labels = ((each, self._label(each)) for each in texts if each.group not in done)
        return [*self.ready, *(replace(each, labels={MAIN: label}) for each, label in labels if label is not None)]

    def _label(self, example: Example) -> Text | None:
        """The first cell of its feedback that names a class, or else what the gazetteer says."""
        named = next((cell for cell in feedback_of(example) if cell in self.classes), None)
        return named or (None if self.gazetteer is None else self.gazetteer.label(example.input))

    def resources(self, main: Target, pool: Sequence[Example], held_out: frozenset[str]) -> dict[str, Any]:
        """Nothing that is scored or stopped on is among the noisy examples."""
        barred = held_out.union(each.group for each in main.stop).difference(each.group for each in main.train)
        noisy = [example for example in self.examples([*main.train, *pool]) if example.group not in barred]
        return {NOISY: noisy} | ({GAZETTEER: self.gazetteer} if self.gazetteer else {})


def load_noisy(dataset: Dataset, task: Task) -> NoisySource:
    """Labels that the train file lacks are left out: a model that predicted them could only be wrong."""
    corpora = dataset.load(task)
    known = frozenset(task.label_counts(corpora["train"].examples))
    ready: Sequence[Example] = ()
    gazetteer, notices = None, []
    if (corpus := dataset.noisy_corpus(task)) is not None:
        ready, counts = corpus.examples, task.label_counts(corpus.examples)
        names = {label: _named(label, known) for label in counts} if known else {}
        if names and not any(names.values()):
            message = f"None of its labels ({', '.join(sorted(counts)[:8])}) is in train. Use those of train."
            raise InputError(message, dataset.noisy)
        if any(label != name for label, name in names.items()):
            ready = _renamed(ready, names, task.has_spans)
        notices += [
            *corpus.notices,
            *_uncovered(known.difference(names.values()), "No noisy example has", dataset.noisy),
        ]
        if unknown := {label: counts[label] for label, name in names.items() if name is None}:
            fate = f"so they count as {OUTSIDE}" if task.has_spans else "so the examples that have them are left out"
            notices.append(_outside_train("These noisy labels", unknown, fate, dataset.noisy))
    if (lists := dataset.name_lists()) is not None:
        if not lists_can_label(task):
            message = f"Lists can label spans and whole texts, but not task={task.name}. Give dataset.noisy instead."
            raise InputError(message, dataset.gazetteers)
        gazetteer, about_lists = _gazetteer(lists, known, dataset.gazetteer_rules)
        texts = [each for role in ("train", "unlabelled") if role in corpora for each in corpora[role].examples]
        notices += [*about_lists, *_unmatched(gazetteer, texts, task, lists.folder)]
    return NoisySource(ready, gazetteer, notices, known)


def _named(name: str, known: Collection[str]) -> str | None:
    """The label of train that a name stands for, in any case: other tools, and some file systems, change that."""
    return name if name in known else next((each for each in sorted(known) if each.casefold() == name.casefold()), None)


def _renamed(examples: Sequence[Example], names: Mapping[str, str | None], has_spans: bool) -> list[Example]:
    def renamed(label: Text) -> Text | None:
        if isinstance(label, str):
            return names[label]
        if has_spans:
            return tuple(tag[:2] + name if (name := names.get(tag[2:])) else OUTSIDE for tag in label)
        tags = tuple(name for tag in label if (name := names[tag]))
        return tags if len(tags) == len(label) else None

    return [replace(each, labels={MAIN: label}) for each in examples if (label := renamed(each.label)) is not None]


def _unmatched(gazetteer: Gazetteer, texts: Iterable[Example], task: Task, folder: Path | None) -> list[Notice]:
    waiting = set(gazetteer.labels)
    for example in texts:
        if waiting and (label := gazetteer.label(example.input)) is not None:
            waiting -= task.label_counts([replace(example, labels={MAIN: label})]).keys()
    advice = "Check that each entry has a line of its own, and dataset.gazetteer_rules.case."
    return [
        Notice(
            f"The list {label}, which starts with {quoted(gazetteer.lists[label][0])}, labels nothing. {advice}", folder
        )
        for label in sorted(waiting)
    ]


@functools.lru_cache(maxsize=2)
def _gazetteer(lists: NameLists, known: frozenset[str], rules: MatchRules) -> tuple[Gazetteer, list[Notice]]:
    entries: dict[str, list[str]] = {}
    unknown: Counter[str] = Counter()
    for name, own in lists.entries.items():
        if (label := _named(name, known)) is None:
            unknown[name] = len(own)
        else:
            entries.setdefault(label, []).extend(own)
    if not entries:
        message = f"No list with entries is named after a label of train. Name them after {', '.join(sorted(known))}."
        raise InputError(message, lists.folder)
    named = {*rules.priority, *(rules.case if isinstance(rules.case, Mapping) else ())}
    if stray := named - known - lists.entries.keys():
        message = f"dataset.gazetteer_rules names {', '.join(sorted(stray))}, which is no label."
        raise InputError(f"{message} Choose from: {', '.join(sorted(known))}.")
    notices = [*lists.notices, *_uncovered(known - entries.keys(), "No list covers", lists.folder)]
    if unknown:
        notices.append(_outside_train("The labels of these lists", unknown, "so they are not used", lists.folder))
    return Gazetteer(entries, lists.stop_words, rules), notices


def _outside_train(subject: str, counts: Mapping[str, int], fate: str, place: Path | None) -> Notice:
    named = ", ".join(f"{label} ({count:,})" for label, count in sorted(counts.items()))
    return Notice(f"{subject} are not in train, {fate}: {named}. To keep one, label an example of it.", place)


def _uncovered(labels: Collection[str], subject: str, place: Path | None) -> list[Notice]:
    message = f"{subject} {', '.join(sorted(labels))}, which only the clean data can then teach."
    return [Notice(message, place)] if labels else []
