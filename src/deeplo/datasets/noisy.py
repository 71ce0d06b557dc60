"""A dataset's unreliable labels: ready ones, and those that its feedback and its gazetteers give."""

import functools
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from deeplo.data.errors import InputError, Notice
from deeplo.data.examples import MAIN, Example, Text
from deeplo.data.feedback import feedback_of
from deeplo.data.formats.name_lists import NameLists
from deeplo.data.gazetteer import GAZETTEER, Gazetteer, MatchRules
from deeplo.data.learner import Target
from deeplo.data.noisy import NOISY
from deeplo.data.spans import OUTSIDE, is_span_tag
from deeplo.data.task import Task
from deeplo.datasets.dataset import Dataset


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
    train = dataset.load(task)["train"].examples
    known = set(task.label_counts(train))
    has_spans = task.kind == "tagging" and all(is_span_tag(tag) for example in train for tag in example.label)
    ready: Sequence[Example] = ()
    gazetteer, notices = None, []
    if (corpus := dataset.noisy_corpus(task)) is not None:
        ready, counts = corpus.examples, task.label_counts(corpus.examples)
        notices += corpus.notices
        if known and (unknown := counts.keys() - known):
            ready = _without(unknown, ready, has_spans)
            fate = f"so they count as {OUTSIDE}" if has_spans else "so the examples that have them are left out"
            notices.append(_outside_train("These noisy labels", {n: counts[n] for n in unknown}, fate, dataset.noisy))
        notices += _uncovered(known - counts.keys(), "No noisy example has", dataset.noisy)
    if (lists := dataset.name_lists()) is not None:
        if not has_spans and task.kind != "classification":
            message = f"Lists can label spans and whole texts, but not task={task.name}. Give dataset.noisy instead."
            raise InputError(message, dataset.gazetteers)
        gazetteer, about_lists = _gazetteer(lists, frozenset(known), dataset.gazetteer_rules)
        notices += about_lists
    return NoisySource(ready, gazetteer, notices, frozenset(known))


def _without(labels: Collection[str], examples: Sequence[Example], has_spans: bool) -> list[Example]:
    def blanked(tags: Text) -> Text:
        return tuple(OUTSIDE if tag[2:] in labels else tag for tag in tags)

    if has_spans:
        return [replace(example, labels={MAIN: blanked(example.label)}) for example in examples]
    own = ((each, [each.label] if isinstance(each.label, str) else each.label) for each in examples)
    return [example for example, found in own if not any(label in labels for label in found)]


@functools.lru_cache(maxsize=2)
def _gazetteer(lists: NameLists, known: frozenset[str], rules: MatchRules) -> tuple[Gazetteer, list[Notice]]:
    """A list is for the label that it is named after, in any case: some file systems do not keep it."""
    by_folded_name = {label.casefold(): label for label in known}
    entries: dict[str, list[str]] = {}
    unknown: Counter[str] = Counter()
    for name, own in lists.entries.items():
        if (label := name if name in known else by_folded_name.get(name.casefold())) is None:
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


def _outside_train(subject: str, counts: Mapping[str, int], fate: str, place: Any) -> Notice:
    named = ", ".join(f"{label} ({count:,})" for label, count in sorted(counts.items()))
    return Notice(f"{subject} are not in train, {fate}: {named}. To keep one, label an example of it.", place)


def _uncovered(labels: Collection[str], subject: str, place: Any) -> list[Notice]:
    message = f"{subject} {', '.join(sorted(labels))}, which only the clean data can then teach."
    return [Notice(message, place)] if labels else []
