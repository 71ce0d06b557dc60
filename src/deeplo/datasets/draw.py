"""What one seed trains on, stops on and is scored on. It is the same for every technique, so differences are paired."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from deeplo.data.errors import Notice, require
from deeplo.data.examples import MAIN, Corpus, Example
from deeplo.data.learner import Target, seeded
from deeplo.data.needs import PARALLEL, SYNTHETIC, TARGET_SENTENCES, TARGET_TEXT
from deeplo.data.sampling import assign_folds, hold_out, take_budget
from deeplo.data.task import Task
from deeplo.datasets.dataset import SPLITS, Dataset
from deeplo.datasets.feedback import feedback_problems, prepared_feedback

DEV_SHARE = 0.2
STOP_SHARE = 0.15

DevSource = Literal["file", "held_out", "folds"]


@dataclass(frozen=True)
class Trial:
    """One fit: the labels that it may spend, and the examples that it is scored on, by split."""

    labelled: Sequence[Example]
    scored: Mapping[str, Sequence[Example]]


@dataclass(frozen=True)
class Draw:
    """`whole` spends the whole budget; `folds` cross-validate within it.

    `pool` still has its labels where it is the rest of train; a learner gets them only through an annotator.
    `held_out` has the groups of all that is scored, which no other data may hold. `resources` are the further
    pairs and target text that may be learnt from.
    """

    task: Task
    seed: int
    whole: Trial
    folds: Sequence[Trial]
    dev_file: Sequence[Example]
    pool: Sequence[Example]
    held_out: frozenset[str]
    dev_source: DevSource | None
    notices: Sequence[Notice]
    resources: Mapping[str, Sequence[Example]]

    def target(self, trial: Trial, stops_early: bool) -> Target:
        """Dev labels are labels: without a dev file, the examples to stop on come out of the budget."""
        if not stops_early:
            return Target(self.task, trial.labelled)
        if self.dev_file:
            return Target(self.task, trial.labelled, self.dev_file)
        train, stop = hold_out(trial.labelled, self.task, STOP_SHARE, seeded(self.seed, "stop"))
        return Target(self.task, train, stop, may_train_on_stop=True)


def draw(dataset: Dataset, corpora: Mapping[str, Corpus], task: Task, seed: int) -> Draw:
    corpora = prepared_feedback(dataset, corpora, seed)
    train, dev_file, test = (corpora[split].examples if split in corpora else () for split in SPLITS)
    is_random = dataset.sample == "random"
    dev: Sequence[Example] = _capped(dev_file, task, dataset.dev_size)
    dev_source: DevSource | None = "folds" if dataset.folds else "file" if dev else None
    available: Sequence[Example] = train
    held_out: Sequence[Example] = ()
    notices = list(feedback_problems(dataset, corpora))
    if dataset.parallel and dataset.trains_on_parallel():
        available = _unscored(train, PARALLEL, [*dev_file, *test], task, notices)
        require(available, "Every pair of dataset.parallel stands in dev or test. Give other pairs to train on.")
    if dev_source is None and not test:
        available, held_out = hold_out(train, task, DEV_SHARE, seeded(seed, "dev") if is_random else None)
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
        labelled, dev, dev_source = [*labelled, *dev], (), "folds" if dataset.folds else None

    folds = folds_of(labelled, task, dataset.folds, seed) if dataset.folds else []
    scored = {"dev": () if folds else dev or held_out, "test": test}
    whole = Trial(labelled, {split: examples for split, examples in scored.items() if examples})
    hidden = [*dev_file, *held_out, *test, *(labelled if folds else ())]
    unseen = {example.group for example in hidden}
    pool = [*(() if dataset.unlabelled else rest), *corpora.get("unlabelled", Corpus(())).examples]
    pool = [example for example in pool if example.group not in unseen]
    # A named dataset's own captions stay as its published split has them.
    resources = {
        role: _unscored(corpora[role].examples, key, hidden, task, notices)
        if getattr(dataset, key)
        else corpora[role].examples
        for role, key in ((PARALLEL, PARALLEL), (SYNTHETIC, SYNTHETIC), (TARGET_SENTENCES, TARGET_TEXT))
        if role in corpora
    }
    return Draw(task, seed, whole, folds, dev, pool, frozenset(unseen), dev_source, notices, resources)


def _unscored(
    examples: Sequence[Example], key: str, hidden: Sequence[Example], task: Task, notices: list[Notice]
) -> list[Example]:
    """The examples of `dataset.KEY` without what is scored. A sentence counts by either side; words recur."""
    groups = {example.group for example in hidden}
    references = {example.label for example in hidden if task.kind == "translation"}
    kept = [
        each for each in examples if each.group not in groups and each.labels.get(MAIN, each.input) not in references
    ]
    if len(kept) < len(examples):
        notices.append(Notice(f"{len(examples) - len(kept):,} examples of dataset.{key} are scored on, and left out."))
    return kept


def _capped(examples: Sequence[Example], task: Task, size: int | None) -> Sequence[Example]:
    return examples if size is None else take_budget(examples, task, size, None)[0]


def folds_of(labelled: Sequence[Example], task: Task, count: int, seed: int, repeat: int = 0) -> list[Trial]:
    """Each `repeat` splits the same examples in another way."""
    groups = len({example.group for example in labelled})
    require(
        groups >= count, f"dataset.folds={count} needs as many distinct examples, and there are {groups}. Lower it."
    )
    rng = seeded(seed, f"folds {repeat}" if repeat else "folds")
    assigned = list(zip(labelled, assign_folds(labelled, task, count, rng), strict=True))
    return [
        Trial(
            [example for example, fold in assigned if fold != number],
            {"dev": [example for example, fold in assigned if fold == number]},
        )
        for number in range(count)
    ]


class SimulatedAnnotator:
    """Hands out the labels that a pool was stripped of, and remembers which."""

    def __init__(self, pool: Sequence[Example]) -> None:
        self._gold = {example.id: example for example in pool}
        self.asked: dict[str, Example] = {}

    def label(self, examples: Sequence[Example]) -> list[Example]:
        self.asked.update((example.id, self._gold[example.id]) for example in examples)
        return [replace(example, labels=self._gold[example.id].labels) for example in examples]
