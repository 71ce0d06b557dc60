"""What looks wrong in a dataset, though it can be read."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from deeplo.core.errors import InputError, Notice, quoted
from deeplo.core.examples import Corpus, Example, Text, as_string
from deeplo.core.task import Task
from deeplo.datasets.dataset import SPLITS, Dataset

# Short sentences such as "Thanks ." recur in any corpus; more of the text than this suggests a mistake.
NOTABLE_OVERLAP = 0.1
_ENOUGH_TO_RECUR = 5  # examples for each label, on average
_ENOUGH_TO_VARY = 5  # fewer scored examples than this may have one label by chance


def problems(corpora: Mapping[str, Corpus], keeps_overlap: Collection[str]) -> list[Notice]:
    """Collect the readers' notices, and warn of much overlap with train in the splits that keep their copies."""
    notices = [notice for corpus in corpora.values() for notice in corpus.notices]
    in_train = {example.group for example in corpora["train"].examples}
    for split in [split for split in keeps_overlap if split in corpora]:
        examples = corpora[split].examples
        repeated = [example for example in examples if example.group in in_train]
        if _length(repeated) > NOTABLE_OVERLAP * _length(examples):
            message = f"{len(repeated):,} of {len(examples):,} {split} examples also stand in train"
            notices.append(Notice(f"{message}, which flatters the scores."))
    return notices


def nothing_to_learn(dataset: Dataset, task: Task, corpora: Mapping[str, Corpus]) -> InputError | None:
    """Return an error if the user's train file has only one label, since any model would score perfectly."""
    if dataset.train and (fault := _one_label(task, corpora["train"].examples)):
        advice = "Add examples of another label, or check dataset.label_column."
        return InputError(
            f"{fault}, so there is nothing to learn. {advice}", dataset.files()["train"], key="dataset.train"
        )
    return None


def meaningless_score(
    dataset: Dataset, task: Task, scored: Mapping[str, Sequence[Example]], dev_source: str | None
) -> InputError | None:
    """Return an error if a scored part of the user's files has only one label."""
    for split, examples in scored.items():
        role = "train" if split == "dev" and dev_source != "file" else split
        if getattr(dataset, role) and len(examples) >= _ENOUGH_TO_VARY and (fault := _one_label(task, examples)):
            key, place, advice = f"dataset.{role}", "", "Add examples of another label."
            if role == "train" and dev_source == "held_out":
                key, place, advice = (
                    "dataset.folds",
                    " in the held-out part",
                    "Score on all labels with dataset.folds=5.",
                )
            elif role == "train" and dataset.size:
                key, place, advice = "dataset.size", " within the budget", "Raise dataset.size."
            return InputError(
                f"{fault}{place}, so a score would mean nothing. {advice}", dataset.files()[role], key=key
            )
    return None


def _one_label(task: Task, examples: Sequence[Example]) -> str | None:
    labels = task.label_counts(examples)
    if task.has_spans:
        return None if labels else "No span is marked"
    if len(labels) == 1 and task.kind in ("classification", "tagging"):
        return f"Everything has the same label, {quoted(next(iter(labels)))}"
    return None


def _length(examples: Sequence[Example]) -> int:
    return sum(len(example.input) for example in examples)


def duplicates(corpus: Corpus) -> list[tuple[Example, Example]]:
    """Pair each example whose input and focus occur earlier in the file with the first that has them."""
    first: dict[tuple[Text, int | None], Example] = {}
    pairs = ((example, first.setdefault((example.input, example.focus), example)) for example in corpus.examples)
    return [(example, earlier) for example, earlier in pairs if example is not earlier]


def conflicts(corpus: Corpus) -> list[tuple[Example, Example]]:
    return [(example, earlier) for example, earlier in duplicates(corpus) if example.labels != earlier.labels]


def places_to_check(task: Task, corpora: Mapping[str, Corpus], paths: Mapping[str, Path]) -> list[Notice]:
    """Point out conflicting duplicates, rare and unseen labels, and scored texts that are also in train."""
    train = corpora["train"]
    in_train = {example.input: example for example in reversed(train.examples)}
    labels = task.label_counts(train.examples)
    standard, notices = task.label_choices(()), []
    if fault := _one_label(task, train.examples):
        notices.append(Notice(f"{fault}, so there is nothing to learn.", paths.get("train")))
    for split in [split for split in SPLITS if split in corpora]:
        found: list[tuple[Example, str]] = []
        if labels:  # with an open set of labels, such as spellings, repeats and variants are the nature of the data
            found += [
                (example, f"{_shown(example)} has another label in {_place(earlier)}.")
                for example, earlier in conflicts(corpora[split])
            ]
        named: set[str] = set()
        for example in corpora[split].examples:
            for label in task.label_counts([example]).keys() - named - {*standard}:
                named.add(label)
                if labels[label] == 0:
                    found.append((example, f"The label {quoted(label)} is not in train, so it counts as an error."))
                elif labels[label] == 1 and split == "train" and labels.total() >= _ENOUGH_TO_RECUR * len(labels):
                    found.append((example, f"The label {quoted(label)} occurs only once. Is it a slip?"))
            if labels and split != "train" and example.input in in_train:
                found.append((example, f"{_shown(example)} is also in train, in {_place(in_train[example.input])}."))
        found.sort(key=lambda pair: (pair[0].line or 0, pair[1]))
        notices += [
            Notice(message, example.file or paths.get(split, split), example.line) for example, message in found
        ]
    return notices


def _shown(example: Example) -> str:
    return quoted(as_string(example.input))


def _place(example: Example) -> str:
    if example.line is None:
        return f"example {example.id}"
    return f"line {example.line}" + (f" of {example.file}" if example.file else "")
