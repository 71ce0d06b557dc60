"""Splitting a dataset for one seed. Every technique gets the same splits, so that their scores can be paired."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from deeplo.core.errors import InputError, Notice, require
from deeplo.core.examples import MAIN, Corpus, Example
from deeplo.core.learner import Target, seeded
from deeplo.core.sampling import assign_folds, hold_out, named_group, split_groups, take_budget, without_copies_of
from deeplo.core.task import Task
from deeplo.datasets.chosen import marked, scorable, with_chosen
from deeplo.datasets.dataset import OWN_ROLES, SPLITS, Dataset
from deeplo.datasets.documents import with_whole_documents
from deeplo.datasets.grouping import Grouping, grouping_of, without_quotations, without_scored
from deeplo.datasets.problems import meaningless_score

DEV_SHARE = 0.2
STOP_SHARE = 0.15
_LARGEST_DEV_SHARE = 0.7  # of the examples that can be scored, where a model chose most of the others

DevSource = Literal["file", "held_out", "folds"]


@dataclass(frozen=True)
class Partition:
    """A partition has the examples that one fit may learn from, and those that it is scored on, by split."""

    labelled: Sequence[Example]
    scored: Mapping[str, Sequence[Example]]


@dataclass(frozen=True)
class Splits:
    """These are one seed's splits. `whole` uses the whole label budget, and `folds` cross-validate within it.

    `pool` still has its labels where it is the rest of train; a learner gets them only through an annotator.
    `held_out` has the groups of all that is scored, which no other data may hold. `resources` are the further
    pairs and target text that may be learnt from. `grouping` puts any other example into the group of its
    near-duplicates. `meaningless` is the error to raise instead of scoring, if the scored labels are all the same.
    """

    task: Task
    seed: int
    whole: Partition
    folds: Sequence[Partition]
    dev_file: Sequence[Example]
    pool: Sequence[Example]
    held_out: frozenset[str]
    dev_source: DevSource | None
    notices: Sequence[Notice]
    resources: Mapping[str, Sequence[Example]]
    grouping: Grouping
    meaningless: InputError | None

    def target(self, partition: Partition, stops_early: bool) -> Target:
        """Return what a learner trains and stops on. Without a dev file, both come out of the label budget."""
        if not stops_early or not partition.labelled:
            return Target(self.task, partition.labelled)
        if self.dev_file:
            return Target(self.task, partition.labelled, self.dev_file)
        return stopping_target(self.task, partition.labelled, self.seed)


def stopping_target(task: Task, labelled: Sequence[Example], seed: int) -> Target:
    """Set a part of the labelled examples aside for early stopping."""
    return Target(task, *hold_out(labelled, task, STOP_SHARE, seeded(seed, "stop")), may_train_on_stop=True)


def draw(dataset: Dataset, corpora: Mapping[str, Corpus], task: Task, seed: int) -> Splits:
    """Split the corpora for one seed, spend the label budget, and keep whatever is scored out of all the rest."""
    notices: list[Notice] = []
    for resource in dataset.given():
        corpora, found = resource.prepare(dataset, corpora, seed)
        notices += found
    grouping = grouping_of(dataset, corpora, task)
    train, dev_file, test = (grouping.apply(corpora[split].examples) if split in corpora else () for split in SPLITS)
    if dataset.chosen and (dataset.folds or not (dev_file or test)):
        train = marked(train, dataset.chosen, notices)
    is_random = dataset.sample == "random"
    dev: Sequence[Example] = _capped(dev_file, task, dataset.dev_size)
    dev_source: DevSource | None = "folds" if dataset.folds else "file" if dev else None
    available: Sequence[Example] = train
    held_out: Sequence[Example] = ()
    notices += grouping.notices
    if dataset.lacks_train() and "train" in dataset.paths():
        available = _unscored(train, "parallel", [*dev_file, *test], task, notices)
        require(available, "Every pair of dataset.parallel stands in dev or test. Give other pairs to train on.")
    scored_files = {"dev": () if dataset.train_on_dev else dev_file[: len(dev)], "test": test}
    if dataset.has_no_labels():
        for key in ("size", "folds"):
            message = f"dataset.{key} needs labels of your own. Give dataset.train, or drop it."
            require(getattr(dataset, key) is None, message, key=f"dataset.{key}")
    else:
        available = without_scored(available, "train", scored_files, dataset, task, notices)
    if dev_source is None and not test and dataset.has_no_labels():
        notices.append(Notice("This model has no score. Label a few of your own texts, and give them as dataset.test."))
    elif dev_source is None and not test:
        train = with_whole_documents(train, dataset, notices)
        share = min(DEV_SHARE * (len(train) / max(len(fair := scorable(train)), 1)), _LARGEST_DEV_SHARE)
        others, held_out = hold_out(fair, task, share, seeded(seed, "dev") if is_random else None, fewest_named=2)
        others = with_chosen(others, held_out, train)
        available = _to_train_on(others, held_out)
        if left_out := len(others) - len(available):
            notices.append(Notice(f"Left out of train, as copies of held-out texts: {left_out:,} examples."))
        held_out = _capped(held_out, task, dataset.dev_size) or held_out
        dev_source = "held_out" if held_out else None
        if not held_out:
            notices.append(Notice("There is only one distinct example, so none is left to score on. Add more."))

    labelled = available
    rest: Sequence[Example] = ()
    if dataset.size is not None:
        labelled, rest = take_budget(available, task, dataset.size, seeded(seed, "budget") if is_random else None)
        require(labelled, f"dataset.size={dataset.size} is too small for even one example. Raise it.")
        if (total := sum(map(task.cost, available))) < dataset.size:
            after = " once dev is held out" if held_out else ""
            notices.append(
                Notice(f"dataset.size is {dataset.size:,}, but train has only {total:,} {task.unit}{after}.")
            )

    if dataset.train_on_dev:
        is_scored = test or dataset.folds
        require(
            dev and is_scored, "dataset.train_on_dev needs a dev file, and a test file or dataset.folds to score on."
        )
        labelled = [*labelled, *without_scored(dev, "dev", scored_files, dataset, task, notices)]
        dev, dev_source = (), "folds" if dataset.folds else None

    folds: list[Partition] = []
    if dataset.folds:
        labelled = with_whole_documents(labelled, dataset, notices)
        folds = folds_of(labelled, task, dataset.folds, seed)
        if len(documents := {named_group(example) for example in labelled} - {None}) > 1:
            rest = [example for example in rest if named_group(example) not in documents]
    scored = {"dev": () if folds else dev or held_out, "test": test}
    whole = Partition(labelled, {split: examples for split, examples in scored.items() if examples})
    hidden = [*dev_file, *held_out, *test, *(labelled if folds else ())]
    unseen = {example.group for example in hidden}
    raw = grouping.apply(corpora.get("unlabelled", Corpus(())).examples)
    pool = without_copies_of(hidden, without_quotations(hidden, raw) if dataset.unlabelled else [*rest, *raw])
    # A named dataset's own captions stay as its published split has them.
    resources = {
        role: _unscored(grouping.apply(corpus.examples), role.replace(" ", "_"), hidden, task, notices)
        if role in dataset.paths(task)
        else corpus.examples
        for role, corpus in corpora.items()
        if role not in OWN_ROLES
    }
    stop = without_scored(dev, "dev", {"test": test}, dataset, task, notices)
    meaningless = meaningless_score(dataset, task, {**whole.scored, **({"dev": labelled} if folds else {})}, dev_source)
    return Splits(
        task, seed, whole, folds, stop, pool, frozenset(unseen), dev_source, notices, resources, grouping, meaningless
    )


def _to_train_on(examples: Sequence[Example], scored: Sequence[Example]) -> list[Example]:
    """Leave out the copies of scored texts. They can occur in train because named groups stay whole."""
    if not (kept := without_copies_of(scored, examples)):
        message = "The groups hold copies of the same texts, so none is left to train on once one is scored."
        raise InputError(f"{message} Set dataset.group_column=false to split by text.", key="dataset.group_column")
    return kept


def _unscored(
    examples: Sequence[Example], key: str, hidden: Sequence[Example], task: Task, notices: list[Notice]
) -> list[Example]:
    """Leave out the examples of `dataset.KEY` that are scored. In translation, sharing either side is enough."""
    groups = {example.group for example in hidden}
    references = {example.label for example in hidden if task.kind == "translation"}
    kept = [
        example
        for example in examples
        if example.group not in groups and example.labels.get(MAIN, example.input) not in references
    ]
    if len(kept) < len(examples):
        notices.append(Notice(f"{len(examples) - len(kept):,} examples of dataset.{key} are scored on, and left out."))
    return kept


def _capped(examples: Sequence[Example], task: Task, size: int | None) -> Sequence[Example]:
    return examples if size is None else take_budget(examples, task, size, None)[0]


def folds_of(labelled: Sequence[Example], task: Task, count: int, seed: int, repeat: int = 0) -> list[Partition]:
    """Split the examples into folds for cross-validation. Each `repeat` splits them in another way."""
    if (most := most_folds(labelled)) < count:
        units, advice = (
            "distinct examples",
            "Lower it. Near-duplicates count as one; see dataset.near_duplicates.",
        )
        if len({named_group(example) for example in labelled} - {None}) > 1:
            units, advice = (
                "groups or documents",
                "Lower it, or set dataset.group_column to another column or to false.",
            )
        message = f"dataset.folds={count} needs as many {units}, and there are {most}. {advice}"
        raise InputError(message, key="dataset.folds")
    rng = seeded(seed, f"folds {repeat}" if repeat else "folds")
    fair = scorable(labelled)
    assigned = list(zip(fair, assign_folds(fair, task, count, rng), strict=True))
    partitions = []
    for number in range(count):
        scored = [example for example, fold in assigned if fold == number]
        others = with_chosen([example for example, fold in assigned if fold != number], scored, labelled)
        partitions.append(Partition(_to_train_on(others, scored), {"dev": scored}))
    return partitions


def most_folds(labelled: Sequence[Example]) -> int:
    labelled = scorable(labelled)
    if any(map(named_group, labelled)):
        return len(set(split_groups(labelled, fewest_named=2)))
    return len({example.group for example in labelled})


class SimulatedAnnotator:
    """Gives the hidden labels of pool examples on request, and records which were asked for."""

    def __init__(self, pool: Sequence[Example]) -> None:
        self._gold = {example.id: example for example in pool}
        self.asked: dict[str, Example] = {}

    def label(self, examples: Sequence[Example]) -> list[Example]:
        self.asked.update((example.id, self._gold[example.id]) for example in examples)
        return [replace(example, labels=self._gold[example.id].labels) for example in examples]
