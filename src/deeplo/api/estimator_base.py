"""What the scikit-learn estimators share. They compose the command's config, and train through the same `fit`."""

import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from deeplo.api.arguments import Folders, command_words, compose_one, folders_of
from deeplo.api.estimator_data import inputs_of, label_name, only_column
from deeplo.api.predictor import AnyPath, Predictor, load
from deeplo.config.build import instantiate, targets_of, typed
from deeplo.core.errors import InputError, Notice, require
from deeplo.core.events import Event
from deeplo.core.examples import Corpus, Example, Prediction
from deeplo.core.records import Records
from deeplo.core.task import Task
from deeplo.models.saving import save_model
from deeplo.runner import fitting
from deeplo.runner.fingerprint import installed_libraries_of
from deeplo.tasks.prediction_inputs import text_column_of

_BLOCKS = ("model__", "strategy__", "embeddings__", "trainer__", "task__")


class Estimator(BaseEstimator):  # type: ignore[misc]
    """The base of the estimators. A subclass names its `_tasks`, and gives labels back in the form that `y` had."""

    _tasks: ClassVar[tuple[str, ...]]
    _metric: ClassVar[str | None] = None

    def __init__(
        self,
        model: str | None = None,
        strategy: str = "supervised",
        seed: int = 1,
        *,
        embeddings: str = "none",
        task: str | None = None,
        config_dirs: Folders = (),
        **settings: Any,
    ) -> None:
        self.model, self.strategy, self.seed, self.embeddings = model, strategy, seed, embeddings
        self.task, self.config_dirs, self._settings = task, config_dirs, settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return super().get_params(deep) | self._settings

    def set_params(self, **params: Any) -> Self:
        self._settings = self._settings | {key: value for key, value in params.items() if "__" in key}
        return super().set_params(**{key: value for key, value in params.items() if "__" not in key})

    def fit(self, X: Any, y: Any, unlabelled: Any = None) -> Self:
        """Train on the inputs `X` and their labels `y`. Inputs whose label is missing join the `unlabelled` ones."""
        column = text_column_of(X, None) if hasattr(X, "columns") else getattr(X, "name", None)
        self._text_column = column if isinstance(column, str) else None
        texts, labels = self._pairs(X, y)
        known = [(text, label) for text, label in zip(texts, labels, strict=True) if label is not None and text]
        require(known, "No input has a label. Give at least one in y.")
        task, learner, vectors = self._components(self._learn_labels([label for _, label in known]))
        train = self._examples(task, known)
        raw = [] if unlabelled is None else self._inputs(unlabelled)
        raw += [text for text, label in zip(texts, labels, strict=True) if label is None]
        pool = [task.example(f"unlabelled:{number}", text) for number, text in enumerate(raw, 1) if text]
        model = fitting.fit(task, learner, train, pool=pool, vectors=vectors, seed=int(self.seed), emit=_warn).model
        self.predictor_ = Predictor(task.trained_on(Corpus(train)), model, self._text_column)
        return self

    def score(self, X: Any, y: Any) -> float:
        """Return the accuracy, or with `task="ner"` the F1 of spans, on the inputs that have a label."""
        check_is_fitted(self)
        task = self.predictor_.task
        known = [(text, label) for text, label in zip(*self._pairs(X, y), strict=True) if label is not None]
        gold = self._examples(task, known)
        records = Records(task.records(gold, self._predictions([text for text, _ in known])))
        value = task.score(records)[self._metric or task.primary]
        return float("nan") if value is None else value

    def save(self, path: AnyPath) -> None:
        """Write the model into a new or empty folder, for `deeplo.load(path)` and `deeplo predict run=PATH`."""
        check_is_fitted(self)
        folder, task = Path(path).expanduser(), self.predictor_.task
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise InputError("Something is here already. Save under another name, or delete it first.", folder)
        facts = {"task": task.name, "task_settings": task.settings(), "text_column": self.predictor_.text_column}
        save_model(self.predictor_.model, folder, **facts)

    def __getstate__(self) -> dict[str, Any]:
        """Some models hold C objects that cannot be pickled, so a pickle holds the files that `save` writes."""
        state = {name: value for name, value in super().__getstate__().items() if name != "_folder"}
        if state.pop("predictor_", None):
            with tempfile.TemporaryDirectory() as folder:
                self.save(folder)
                files = (file for file in Path(folder).rglob("*") if file.is_file())
                state["_files"] = {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        files = state.pop("_files", {})
        super().__setstate__(state)
        if files:
            if self.config_dirs:
                self._components(self._tasks[0])  # imports the modules that register their kinds of model
            self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)  # a model may read files later
            for name, content in files.items():
                Path(self._folder.name, name).parent.mkdir(parents=True, exist_ok=True)
                Path(self._folder.name, name).write_bytes(content)
            self.predictor_ = load(self._folder.name)

    def _components(self, default_task: str) -> tuple[Task, Any, Any]:
        """Build the task, the learner and the source of vectors that the parameters choose."""
        for key in self._settings:
            require(
                key.startswith(_BLOCKS), f"There is no parameter {key}. Keys start with {', '.join(_BLOCKS)}.", key=key
            )
        require(self.task in (None, *self._tasks), f"task must be {' or '.join(self._tasks)}.", key="task")
        keys = {"task": self.task or default_task, "strategy": self.strategy, "embeddings": self.embeddings}
        keys |= ({"model": self.model} if self.model else {}) | self._settings
        require(isinstance(self.seed, int | np.integer), f"seed must be a whole number, not {self.seed}.", key="seed")
        with command_words([], keys) as words:
            composed = compose_one(words, folders_of(self.config_dirs))
        # The trainer and the model are part of the strategy too. Checked first, their keys keep their short names.
        config = {
            key: typed(composed.config[key], key) for key in ("trainer", "model", "task", "strategy", "embeddings")
        }
        installed_libraries_of(targets_of(config))
        _, _, task, learner, vectors = (instantiate(node, key) for key, node in config.items())
        return task, learner, vectors or None

    def _learn_labels(self, labels: Sequence[Any]) -> str:
        """Note what is needed to give labels back as they came, and name the task that suits them."""
        return self._tasks[0]

    def _inputs(self, inputs: Any) -> list[Any]:
        if hasattr(inputs, "columns"):
            inputs = inputs[text_column_of(inputs, self._text_column)]
        inputs = only_column(inputs)
        message = "X has several columns. Give the texts alone, not features made from them."
        require(getattr(inputs, "ndim", 1) < 2 or "pos" in self._tasks, message)  # to a tagger, a row is a sentence
        return inputs_of(inputs)

    def _label(self, label: Any) -> Any:
        """Return one of `y`'s labels, or None if it is missing."""
        require(np.ndim(label) == 0, f"{type(self).__name__} takes one label for each input, not {label!r:.40}.")
        return None if pd.isna(label) or not label_name(label) else label

    def _pairs(self, inputs: Any, labels: Any) -> tuple[list[Any], list[Any]]:
        labels = only_column(labels)
        require(np.iterable(labels) and not hasattr(labels, "columns"), "Give y as a list, an array or one column.")
        texts, labels = self._inputs(inputs), list(map(self._label, labels))
        require(len(texts) == len(labels), f"X has {len(texts):,} inputs and y {len(labels):,} labels. Give each one.")
        return texts, labels

    def _examples(self, task: Task, pairs: Sequence[tuple[Any, Any]]) -> tuple[Example, ...]:
        # True, 1 and 1.0 are one class, whichever of them the training labels used.
        names = {label: label_name(label) for label in getattr(self, "classes_", ())}

        def name(label: Any) -> Any:
            return tuple(map(name, label)) if isinstance(label, list) else names.get(label) or label_name(label)

        return task.corpus("train", ((text, name(label)) for text, label in pairs)).examples

    def _predictions(self, inputs: Any) -> list[Prediction]:
        check_is_fitted(self)
        return self.predictor_.predict(self._inputs(inputs))


def _warn(event: Event) -> None:
    if isinstance(event, Notice):
        warnings.warn(str(event), stacklevel=2)
