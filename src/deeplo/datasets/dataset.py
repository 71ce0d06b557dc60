"""The user's files, and the base of every named dataset."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, ClassVar, Literal

from deeplo.core.errors import InputError, require, require_at_least
from deeplo.core.examples import MAIN, Corpus, nfc
from deeplo.core.needs import (
    ANNOTATOR,
    AUXILIARY,
    DICTIONARY,
    GAZETTEER,
    ICONS,
    IMAGES,
    NOISY,
    PARALLEL,
    POOL,
    SYNTHETIC,
    TARGET_SENTENCES,
    TARGET_TEXT,
    TEST_DICTIONARY,
    auxiliary_target,
)
from deeplo.core.read_options import ReadOptions
from deeplo.core.system.files import content_hash
from deeplo.core.task import Task
from deeplo.datasets.downloads import Pin
from deeplo.datasets.icon_sets import IconSource, icon_pins, with_icons
from deeplo.datasets.split_options import SplitOptions
from deeplo.datasets.user_files import read_role, with_pool
from deeplo.datasets.word_pairs import read_word_pairs
from deeplo.formats.text_file import TextFile
from deeplo.resources.gazetteer import MatchRules
from deeplo.resources.name_lists import NameLists, read_name_lists
from deeplo.tasks.translation.images import require_one_width
from deeplo.tasks.translation.scores import bleu_tokenizer_for
from deeplo.tasks.translation.task import Translation

Labelled = Path | tuple[Path, ...]
"""One file or several. In translation, files of plain text are the aligned sides of pairs."""

SPLITS = ("train", "dev", "test")
_ROLES = (*SPLITS, "unlabelled", PARALLEL, SYNTHETIC, TARGET_SENTENCES)


@dataclass(frozen=True, kw_only=True)
class Auxiliary:
    """Labels for another target: from its own files or a named `dataset`, or else from a `column` of the main file.

    `task` is the main task unless given. `size` limits it to its first tokens or examples.
    """

    task: str | None = None
    train: Path | None = None
    dev: Path | None = None
    column: int | str | None = None
    dataset: "Dataset | None" = None
    size: int | None = None

    def __post_init__(self) -> None:
        require(self.train or self.dataset or self.column, "Give it a file as train, or a column of the main file.")
        require_at_least(1, size=self.size)


@dataclass(frozen=True, kw_only=True)
class Dataset(SplitOptions, ReadOptions):
    """Where examples come from, and how many of them a run may use.

    A named dataset adds `pins` and `built_in`, and may have noisy labels or name lists of its own. A file that the
    user gives takes the place of its split.
    """

    has_noisy_labels: ClassVar[bool] = False
    has_name_lists: ClassVar[bool] = False

    train: Labelled | None = None
    dev: Labelled | None = None
    test: Labelled | None = None
    unlabelled: Labelled | None = None
    parallel: Labelled | None = None
    synthetic: Labelled | None = None
    target_text: Path | None = None
    dictionary: Path | None = None
    test_dictionary: Path | None = None
    noisy: Path | None = None
    gazetteers: Path | None = None
    gazetteer_rules: MatchRules = field(default_factory=MatchRules)
    icons: IconSource | None = None
    icon_sequences: Literal["mixed", "pure"] = "mixed"
    auxiliary: Path | Mapping[str, Auxiliary] | None = field(default=None, hash=False)
    language: str | None = None
    train_is_accepted: bool = False
    """`accept` wrote train, in the usual layout, so the keys that describe files are about the others."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.feedback_noise is not None:
            message = "feedback_noise simulates feedback from train's labels. Drop dataset.feedback and .unlabelled."
            require(not (self.feedback or self.unlabelled), message)
        require(
            not (self.transductive and self.has_feedback),
            "transductive would leak the scored texts' feedback. Drop one.",
            key="transductive",
        )
        require(
            MAIN not in self.auxiliaries(), f"auxiliary cannot hold a target named {MAIN}. Rename it.", key="auxiliary"
        )
        if self.language is not None and (languages := self.languages()) is not None:
            advice = f"Choose from: {', '.join(languages)}." if languages else "It has no choice of language. Drop it."
            require(
                self.language in languages,
                f"language is {self.language}, which this dataset lacks. {advice}",
                key="language",
            )

    def languages(self) -> Sequence[str] | None:
        """The values that `language` may have; None if the dataset makes sense of it by itself."""
        return ()

    def tasks(self) -> Sequence[str] | None:
        """The names of the tasks that it has labels for; None if that depends on the user's files."""
        return None

    def pins(self) -> Sequence[Pin]:
        """The public files that `built_in` reads."""
        return ()

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        """Its own examples, by split."""
        return {}

    def built_in_noisy(self, task: Task) -> Corpus | None:
        return None

    def built_in_lists(self) -> NameLists | None:
        return None

    def noisy_corpus(self, task: Task) -> Corpus | None:
        """Read apart from `load`, since it is large and most learners have no use for it."""
        return _load_noisy(replace(self.source(), auxiliary=None), task, self.noisy and content_hash(self.noisy))

    def name_lists(self) -> NameLists | None:
        return self.built_in_lists() if self.gazetteers is None else read_name_lists(self.gazetteers, self.encoding)

    def auxiliaries(self) -> Mapping[str, Auxiliary]:
        if isinstance(self.auxiliary, Path):
            return {AUXILIARY: Auxiliary(train=self.auxiliary)}
        return self.auxiliary or {}

    def all_pins(self) -> list[Pin]:
        named = (each.dataset for each in self.auxiliaries().values() if each.dataset is not None)
        return [*icon_pins(self.icons), *(pin for dataset in (self, *named) for pin in dataset.pins())]

    def trains_on_parallel(self) -> bool:
        """With no pairs from the domain itself, the general ones are all the labels there are."""
        return self.train is None and self.tasks() is None

    def paths(self, task: Task | None = None) -> dict[str, tuple[Path, ...]]:
        """The user's files of examples, by role. To a task of translation, the target text is among them."""
        given = {role: getattr(self, role) for role in (*SPLITS, "unlabelled", PARALLEL, SYNTHETIC)}
        given[TARGET_SENTENCES] = self.target_text if task and task.kind == "translation" else None
        if self.trains_on_parallel():
            given["train"] = given.pop(PARALLEL)
        return {role: each if isinstance(each, tuple) else (each,) for role, each in given.items() if each}

    def files(self) -> dict[str, Path]:
        """For each role, the file that holds its inputs."""
        return {role: paths[0] for role, paths in self.paths().items()}

    @property
    def has_feedback(self) -> bool:
        return bool(self.feedback) or self.feedback_noise is not None

    def require_fit_for(self, task: Task) -> None:
        require(task.kind == "classification" or not self.has_feedback, "Feedback is for task=classification. Drop it.")
        require(
            task.kind == "language_modelling" or not self.icons,
            "dataset.icons is for task=language_modelling. Drop it.",
        )
        require(task.kind == "translation" or not self.images, "dataset.images is for task=translation. Drop it.")
        has_pairs = task.kind in ("translation", "transduction") or not (self.parallel or self.synthetic)
        require(has_pairs, "dataset.parallel and .synthetic are for translation and normalization. Drop them.")
        if (tasks := self.tasks()) is None:
            message = "Give your labelled file as dataset.train=FILE, or pick a dataset from `deeplo list`."
            require("train" in self.files(), message)
        else:
            require(task.name in tasks, f"This dataset has labels for {' and '.join(tasks)}, not for task={task.name}.")

    def have(self, task: Task | None = None) -> frozenset[str]:
        """What it gives a learner besides labels. Given the task, it reads train to look for rows without a label."""
        has_rest = self.size is not None and self.unlabelled is None
        has_pool = has_rest or self.unlabelled or self.transductive or (task and self._has_unlabelled_rows(task))
        has_lists = self.gazetteers or self.has_name_lists
        offered = {
            POOL: has_pool,
            ANNOTATOR: has_rest and not self.transductive,
            TARGET_TEXT: self.target_text,
            SYNTHETIC: self.synthetic,
            IMAGES: self.images,
            ICONS: self.icons,
            GAZETTEER: has_lists,
            NOISY: self.noisy or self.has_noisy_labels or (has_pool and (has_lists or self.has_feedback)),
        }
        auxiliary = (auxiliary_target(name, each.task) for name, each in self.auxiliaries().items())
        return frozenset([*(name for name, is_offered in offered.items() if is_offered), *auxiliary])

    def _has_unlabelled_rows(self, task: Task) -> bool:
        if "train" not in self.paths() or task.kind == "language_modelling":
            return False
        try:
            return bool(self.read(task, "train").unlabelled)
        except (InputError, OSError):
            return True  # so that the file's own error, which `load` raises, is not hidden behind the lack of a pool

    def resources(self) -> dict[str, Any]:
        """What becomes `Data.resources`."""
        files = {DICTIONARY: self.dictionary, TEST_DICTIONARY: self.test_dictionary}
        pairs = {name: read_word_pairs(path, self.encoding) for name, path in files.items() if path is not None}
        if self.target_text is None:
            return pairs
        lines = TextFile(self.target_text, self.encoding).lines()
        return pairs | {TARGET_TEXT: tuple(nfc(line.strip()) for _, line in lines if line.strip())}

    def source(self) -> "Dataset":
        """The dataset without what only concerns the draw. Runs with equal sources read the same examples."""
        return replace(self, **asdict(SplitOptions()))

    def task_for(self, task: Task) -> Task:
        """The task as this data poses it: icons are what is modelled, and BLEU's tokenizer suits the translations."""
        if isinstance(task, Translation) and task.bleu_tokenizer == "auto":
            role = next((role for role in SPLITS if role in self.paths()), None)
            references = [str(example.label) for example in self.read(task, role).examples] if role else []
            return replace(task, bleu_tokenizer=bleu_tokenizer_for(references))
        return task if self.icons is None else with_icons(task, self.icons, self.icon_sequences, self.encoding)

    def load(self, task: Task) -> Mapping[str, Corpus]:
        """The corpora by role: `train`, and any of the others. Recent ones are kept in memory."""
        self.require_fit_for(task)
        task = self.task_for(task)
        read = [path for paths in (*self.paths(task).values(), [self.images]) for path in paths if path]
        return _load(replace(self.source(), auxiliary=None), task, tuple(map(content_hash, read)))

    def read(self, task: Task, role: str) -> Corpus:
        """The user's files for one role."""
        options = self.read_options()
        if isinstance(task, Translation):  # so that one reading serves before and after `task_for`
            task = replace(task, bleu_tokenizer="auto")
        if role in ("unlabelled", PARALLEL, SYNTHETIC) or (role == "train" and self.train is None):
            options = replace(options, images=None)  # pictures belong to the domain's own captions
        if role == "train" and self.train_is_accepted:
            options = replace(options, encoding=None, format=None, text_column=None, label_column=None)
            options = replace(options, delimiter=None, quote=None, header=None)
        return read_role(task, self.paths(task)[role], options, role)

    def read_options(self) -> ReadOptions:
        return ReadOptions(**{each.name: getattr(self, each.name) for each in fields(ReadOptions)})


@functools.lru_cache(maxsize=4)
def _load(dataset: Dataset, task: Task, contents: tuple[str, ...]) -> Mapping[str, Corpus]:
    corpora = dict(dataset.built_in(task))
    for role in dataset.paths(task):
        corpora[role] = dataset.read(task.trained_on(corpora["train"]) if role == "unlabelled" else task, role)
    corpora = with_pool(corpora)
    if dataset.images:
        require_one_width(dataset.images, corpora)
    ordered = {role: corpora[role] for role in _ROLES if role in corpora}
    return ordered if dataset.exact_labels else task.harmonised(ordered)


@functools.lru_cache(maxsize=2)
def _load_noisy(dataset: Dataset, task: Task, contents: str | None) -> Corpus | None:
    if dataset.noisy is None:
        return dataset.built_in_noisy(task)
    noisy = task.read(dataset.noisy, dataset.read_options(), NOISY)
    return noisy if dataset.exact_labels else task.harmonised({**dataset.load(task), NOISY: noisy})[NOISY]
