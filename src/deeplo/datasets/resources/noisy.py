"""A dataset's unreliable labels: ready ones, and those that its feedback and its gazetteers give."""

import functools
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from deeplo.core.errors import InputError, Notice, amount, quoted
from deeplo.core.examples import MAIN, Corpus, Example, Label, Text
from deeplo.core.learner import Data, Offers, Target
from deeplo.core.needs import GAZETTEER, NOISY
from deeplo.core.spans import OUTSIDE
from deeplo.core.system.files import content_hash
from deeplo.core.task import Task
from deeplo.core.vectors.table import Vectors
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.resource import Corpora, Details, Loaded, Regroup, Resource
from deeplo.datasets.resources.feedback import Feedback
from deeplo.resources.feedback import feedback_of
from deeplo.resources.gazetteer import Gazetteer, MatchRules, lists_can_label
from deeplo.resources.name_lists import NameLists, read_name_lists
from deeplo.resources.noisy import agreement, with_noisy_labels


@dataclass(frozen=True, kw_only=True)
class NoisyLabels(Resource):
    """Noisy labels are a list of examples, whatever made them. With name lists, `GAZETTEER` is set too.

    A named dataset gives `NOISY` as a function from the task to a corpus, and `GAZETTEER` as one that returns lists.
    """

    name = NOISY
    advice = "dataset.noisy, or dataset.gazetteers with dataset.unlabelled"
    has_details = True
    is_large = True

    noisy: Path | None = None
    gazetteers: Path | None = None
    gazetteer_rules: MatchRules = field(default=MatchRules())

    def _has_labels(self, dataset: Dataset) -> bool:
        return bool(self.noisy) or NOISY in dataset.built_in_resources()

    def _has_lists(self, dataset: Dataset) -> bool:
        return bool(self.gazetteers) or GAZETTEER in dataset.built_in_resources()

    def is_given(self, dataset: Dataset) -> bool:
        return self._has_labels(dataset) or self._has_lists(dataset) or dataset.resource(Feedback).is_given(dataset)

    def provides(self, dataset: Dataset, has_pool: bool) -> Iterable[str]:
        has_lists = self._has_lists(dataset)
        return [NOISY] * (self._has_labels(dataset) or (has_lists and has_pool)) + [GAZETTEER] * has_lists

    def usage(self, dataset: Dataset, offers: Offers, has_vectors: bool) -> Mapping[str, bool]:
        used = {NOISY: offers.uses_noisy or (offers.uses_vectors and has_vectors), GAZETTEER: offers.uses_noisy}
        return {key: is_used for key, is_used in used.items() if getattr(self, key)}

    def load(self, dataset: Dataset, task: Task) -> Loaded:
        return load_noisy(dataset, task)

    def load_for(self, dataset: Dataset, task: Task, offers: Offers, has_vectors: bool) -> Loaded:
        """Load it if the learner uses noisy labels, or has vectors, which may learn from the noisy text."""
        if offers.uses_noisy:
            return self.load(dataset, task)
        return replace(self.load(dataset, task), notices=()) if has_vectors and self._has_labels(dataset) else Loaded()


@dataclass(frozen=True, kw_only=True)
class NoisySource(Loaded):
    ready: Sequence[Example] = ()
    gazetteer: Gazetteer | None = None
    classes: frozenset[str] = frozenset()

    def summary(self, task: Task, corpora: Corpora) -> Sequence[str]:
        lines = [f"Read noisy labels: {amount(task.counts(self.ready))}."] if self.ready else []
        if self.gazetteer is not None:
            sizes = (f"{label} {len(entries):,}" for label, entries in self.gazetteer.lists.items())
            lines.append(f"Read lists: {'; '.join(sizes)}.")
            if "unlabelled" in corpora:
                found = task.label_counts(replace(self, ready=()).examples(corpora["unlabelled"].examples))
                counts = (f"{label} {found[label]:,}" for label in self.gazetteer.lists)
                lines.append(f"In the unlabelled text they label: {'; '.join(counts)}.")
        return lines

    def details(self, task: Task, corpora: Corpora, vectors: Vectors | None) -> Details:
        train = corpora["train"].examples
        if not (both := with_noisy_labels(train, self.examples(train))):
            return Details()
        table = agreement(task, both, len(train))
        return Details([dict(zip(table.header, row, strict=True)) for row in table.rows], [table])

    def regrouped(self, regroup: Regroup) -> Self:
        return replace(self, ready=regroup(self.ready))

    def add_to(self, data: Data, held_out: frozenset[str]) -> Data:
        return replace(data, resources={**data.resources, **self.resources(data.main, data.pool, held_out)})

    def examples(self, texts: Iterable[Example]) -> list[Example]:
        """Return the ready examples, and those other `texts` that feedback or the lists give a label."""
        done = {example.group for example in self.ready}
        labels = ((example, self._label(example)) for example in texts if example.group not in done)
        return [
            *self.ready,
            *(replace(example, labels={MAIN: label}) for example, label in labels if label is not None),
        ]

    def _label(self, example: Example) -> Text | None:
        """Return the first feedback cell that names a class, or else the gazetteer's label."""
        named = next((cell for cell in feedback_of(example) if cell in self.classes), None)
        return named or (None if self.gazetteer is None else self.gazetteer.label(example.input))

    def resources(self, main: Target, pool: Sequence[Example], held_out: frozenset[str]) -> dict[str, Any]:
        """Return the resources for one fit, without any example that is scored or used for early stopping."""
        barred = held_out.union(example.group for example in main.stop).difference(
            example.group for example in main.train
        )
        noisy = [example for example in self.examples([*main.train, *pool]) if example.group not in barred]
        return {NOISY: noisy} | ({GAZETTEER: self.gazetteer} if self.gazetteer else {})


def load_noisy(dataset: Dataset, task: Task) -> NoisySource:
    """Read the noisy labels and lists. Labels that train lacks are left out, since they could only be wrong."""
    corpora, settings = dataset.load(task), dataset.resource(NoisyLabels)
    known = frozenset(task.label_counts(corpora["train"].examples))
    ready: Sequence[Example] = ()
    gazetteer, notices = None, []
    if (corpus := noisy_corpus(dataset, task)) is not None:
        ready, counts = corpus.examples, task.label_counts(corpus.examples)
        names = {label: _named(label, known) for label in counts} if known else {}
        if names and not any(names.values()):
            message = f"None of its labels ({', '.join(sorted(counts)[:8])}) is in train. Use those of train."
            raise InputError(message, settings.noisy)
        if any(label != name for label, name in names.items()):
            ready = _renamed(ready, names, task)
        notices += [
            *corpus.notices,
            *_uncovered(known.difference(names.values()), "No noisy example has", settings.noisy),
        ]
        if unknown := {label: counts[label] for label, name in names.items() if name is None}:
            fate = f"so they count as {OUTSIDE}" if task.has_spans else "so the examples that have them are left out"
            notices.append(_outside_train("These noisy labels", unknown, fate, settings.noisy))
    if settings.gazetteers or GAZETTEER in dataset.built_in_resources():
        folder = settings.gazetteers
        lists = read_name_lists(folder, dataset.encoding) if folder else dataset.built_in_resources()[GAZETTEER]()
        if not lists_can_label(task):
            message = f"Lists can label spans and whole texts, but not task={task.name}. Give dataset.noisy instead."
            raise InputError(message, settings.gazetteers)
        gazetteer, about_lists = _gazetteer(lists, known, settings.gazetteer_rules)
        texts = [example for role in ("train", "unlabelled") if role in corpora for example in corpora[role].examples]
        notices += [*about_lists, *_unmatched(gazetteer, texts, task, lists.folder)]
    return NoisySource(ready=ready, gazetteer=gazetteer, notices=notices, classes=known)


def noisy_corpus(dataset: Dataset, task: Task) -> Corpus | None:
    """Read the ready-made noisy examples. Recent ones are kept in memory."""
    path = dataset.resource(NoisyLabels).noisy
    return _read(dataset.source(), task, path, path and content_hash(path))


@functools.lru_cache(maxsize=2)
def _read(dataset: Dataset, task: Task, path: Path | None, contents: str | None) -> Corpus | None:
    if path is None:
        return read(task) if (read := dataset.built_in_resources().get(NOISY)) else None
    noisy = task.read(path, dataset.read_options(), NOISY)
    return noisy if dataset.exact_labels else task.harmonised({**dataset.load(task), NOISY: noisy})[NOISY]


def _named(name: str, known: Collection[str]) -> str | None:
    """Find the label of train that a name stands for. Case is ignored, since tools and file systems change it."""
    return (
        name if name in known else next((label for label in sorted(known) if label.casefold() == name.casefold()), None)
    )


def _renamed(examples: Sequence[Example], names: Mapping[str, str | None], task: Task) -> list[Example]:
    def renamed(label: Label) -> Label:
        if task.has_spans:
            return tuple(tag[:2] + name if (name := names.get(tag[2:])) else OUTSIDE for tag in label)
        parts = [names[part] for part in task.label_type.parts(label)]
        return task.label_type.join(parts) if all(parts) else None

    return [
        replace(example, labels={MAIN: label}) for example in examples if (label := renamed(example.label)) is not None
    ]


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
