"""The user's files, and the base of every named dataset."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal

from deeplo.data.errors import require, require_at_least
from deeplo.data.examples import Corpus, nfc
from deeplo.data.files import content_hash
from deeplo.data.formats.options import ReadOptions
from deeplo.data.formats.text_file import TextFile
from deeplo.data.task import Task
from deeplo.datasets.downloads import Pin

SPLITS = ("train", "dev", "test")


@dataclass(frozen=True, kw_only=True)
class Dataset(ReadOptions):
    """Where examples come from, and how many of them a run may use.

    A named dataset adds `pins` and `built_in`. A file that the user gives takes the place of its split.
    """

    train: Path | None = None
    dev: Path | None = None
    test: Path | None = None
    unlabelled: Path | None = None
    target_text: Path | None = None
    language: str | None = None
    size: int | None = None
    sample: Literal["random", "first"] = "random"
    folds: int | None = None
    dev_size: int | None = None

    def __post_init__(self) -> None:
        require_at_least(1, size=self.size)
        require_at_least(2, folds=self.folds)
        require_at_least(0, dev_size=self.dev_size)

    def tasks(self) -> Sequence[str] | None:
        """The names of the tasks that it has labels for; None if that depends on the user's files."""
        return None

    def pins(self) -> Sequence[Pin]:
        """The public files that `built_in` reads."""
        return ()

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        """Its own examples, by split."""
        return {}

    def files(self) -> dict[str, Path]:
        return {role: path for role in (*SPLITS, "unlabelled") if (path := getattr(self, role)) is not None}

    def require_fit_for(self, task: Task) -> None:
        if (tasks := self.tasks()) is None:
            require(self.train, "Give your labelled file as dataset.train=FILE, or pick a dataset from `deeplo list`.")
        else:
            require(task.name in tasks, f"This dataset has labels for {' and '.join(tasks)}, not for task={task.name}.")

    def have(self) -> frozenset[str]:
        """What it gives a learner besides labels, as far as that is known without reading it."""
        has_rest = self.size is not None and self.unlabelled is None
        offered = {"pool": has_rest or self.unlabelled, "annotator": has_rest, "target_text": self.target_text}
        return frozenset(name for name, is_offered in offered.items() if is_offered)

    def resources(self) -> dict[str, Any]:
        """What becomes `Data.resources`. `target_text` is the lines of a text or word list in the labels' language."""
        if self.target_text is None:
            return {}
        lines = TextFile(self.target_text, self.encoding).lines()
        return {"target_text": tuple(nfc(line.strip()) for _, line in lines if line.strip())}

    def source(self) -> "Dataset":
        """The dataset without what only concerns the draw. Runs with equal sources read the same examples."""
        return replace(self, size=None, sample="random", folds=None, dev_size=None)

    def load(self, task: Task) -> Mapping[str, Corpus]:
        """The corpora by role: `train`, and any of `dev`, `test` and `unlabelled`. Recent ones are kept in memory."""
        self.require_fit_for(task)
        return _load(self.source(), task, tuple(content_hash(path) for path in self.files().values()))

    def read_options(self) -> ReadOptions:
        return ReadOptions(**{field.name: getattr(self, field.name) for field in fields(ReadOptions)})


@functools.lru_cache(maxsize=4)
def _load(dataset: Dataset, task: Task, contents: tuple[str, ...]) -> Mapping[str, Corpus]:
    corpora = dict(dataset.built_in(task))
    options = dataset.read_options()
    for role, path in dataset.files().items():
        if role in SPLITS:
            corpora[role] = task.read(path, options, role)
        else:
            # Raw text seldom has the format or the columns of the labelled files.
            corpora[role] = task.read_unlabelled(path, replace(options, format=None, label_column=None), role)
    return {role: corpora[role] for role in (*SPLITS, "unlabelled") if role in corpora}
