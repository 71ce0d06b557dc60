"""scikit-learn estimators. They compose the command's config and train through the same `fit`."""

import tempfile
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from deeplo.api.arguments import Folders, compose_one, folders_of, words_of
from deeplo.api.predictor import AnyPath, Predictor, load
from deeplo.config.build import instantiate, targets_of, typed
from deeplo.core.errors import InputError, Notice, require
from deeplo.core.events import Event
from deeplo.core.examples import Corpus, Example, Prediction, nfc
from deeplo.core.records import Records
from deeplo.core.task import Task
from deeplo.models.saving import save_model
from deeplo.runner import fitting
from deeplo.runner.fingerprint import installed_libraries_of
from deeplo.tasks.prediction_inputs import texts_of

_BLOCKS = ("model__", "strategy__", "embeddings__", "trainer__", "task__")


class _Estimator(BaseEstimator):  # type: ignore[misc]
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
        texts, labels = self._pairs(X, y)
        known = [(text, label) for text, label in zip(texts, labels, strict=True) if label is not None and text]
        require(known, "No input has a label. Give at least one in y.")
        task, learner, vectors = self._components(self._learn_labels([label for _, label in known]))
        train = self._examples(task, known)
        raw = [] if unlabelled is None else self._inputs(unlabelled)
        raw += [text for text, label in zip(texts, labels, strict=True) if label is None]
        pool = [task.example(f"unlabelled:{number}", text) for number, text in enumerate(raw, 1) if text]
        model = fitting.fit(task, learner, train, pool=pool, vectors=vectors, seed=self.seed, emit=_warn).model
        column = getattr(_column(X), "name", None)
        self.predictor_ = Predictor(task.trained_on(Corpus(train)), model, column if isinstance(column, str) else None)
        return self

    def score(self, X: Any, y: Any) -> float:
        """Return the accuracy, or with `task="ner"` the F1 of spans, on the inputs that have a label."""
        check_is_fitted(self)
        task, known = (
            self.predictor_.task,
            [pair for pair in zip(*self._pairs(X, y), strict=True) if pair[1] is not None],
        )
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
        composed = compose_one(list(words_of(keys)), folders_of(self.config_dirs))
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
        require(not isinstance(inputs, str), "Give a list of inputs, not one string. Write [text].")
        return texts_of(_column(inputs), self.predictor_.text_column if hasattr(self, "predictor_") else None)

    def _label(self, label: Any) -> Any:
        """Return one of `y`'s labels, or None if it is missing."""
        require(np.ndim(label) == 0, f"{type(self).__name__} takes one label for each input, not {label!r:.40}.")
        return None if pd.isna(label) or not _name(label) else label

    def _pairs(self, inputs: Any, labels: Any) -> tuple[list[Any], list[Any]]:
        labels = _column(labels)
        require(np.iterable(labels) and not hasattr(labels, "columns"), "Give y as a list, an array or one column.")
        texts, labels = self._inputs(inputs), list(map(self._label, labels))
        require(len(texts) == len(labels), f"X has {len(texts):,} inputs and y {len(labels):,} labels. Give each one.")
        return texts, labels

    def _examples(self, task: Task, pairs: Sequence[tuple[Any, Any]]) -> tuple[Example, ...]:
        named = ((text, tuple(map(_name, label)) if isinstance(label, list) else _name(label)) for text, label in pairs)
        return task.corpus("train", named).examples

    def _predictions(self, inputs: Any) -> list[Prediction]:
        check_is_fitted(self)
        return self.predictor_.predict(self._inputs(inputs))


class TextClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Give each text one class. Texts and labels are lists, arrays, Series or frames of one column.

    Args:
        model: A name from `deeplo list`. The default is the task's own, here `tfidf`.
        strategy: How to get more from the labels, such as `self_training`.
        seed: The source of all randomness.
        embeddings: The source of word vectors, for a model that uses them.
        config_dirs: Folders with your own models and strategies, like `--config-dir`.
        settings: Further keys of the command, with `__` for a dot, such as `model__word_ngrams=1`.

    >>> import deeplo
    >>> deeplo.TextClassifier().fit(["so good", "just awful"], [True, False]).predict(["good"])
    array([ True])
    """

    _tasks = ("classification",)
    _metric = "accuracy"
    score = _Estimator.score

    def predict(self, X: Any) -> NDArray[Any]:
        """Return a class for each text, as it was spelt in `y`."""
        labels = [prediction.label for prediction in self._predictions(X)]
        return self.classes_[[self._columns[label] for label in labels]]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return a row of probabilities for each text, with a column for each of `classes_`."""
        predictions = self._predictions(X)
        table = np.zeros((len(predictions), len(self.classes_)))
        for row, prediction in zip(table, predictions, strict=True):
            require(prediction.probabilities is not None, "This model gives no probabilities.", key="model")
            row[[self._columns[name] for name in prediction.classes]] = prediction.probabilities
        return table

    def _learn_labels(self, labels: Sequence[Any]) -> str:
        self.classes_ = _classes(labels)
        self._columns: dict[Any, int] = {_name(label): column for column, label in enumerate(self.classes_)}
        shares = np.bincount([self._columns[_name(label)] for label in labels]) / len(labels)
        self._prior = Prediction(_name(self.classes_[shares.argmax()]), shares.max(), tuple(self._columns), shares)
        return self._tasks[0]

    def _predictions(self, inputs: Any) -> list[Prediction]:
        """A file's empty text gets no class, but scikit-learn needs one, so it gets the commonest."""
        return [each if each.label else self._prior for each in super()._predictions(inputs)]


class Tagger(_Estimator):
    """Give each word a tag. A sentence and its tags are each a list, or a string with spaces between the items.

    Args:
        model, strategy, seed, embeddings, config_dirs, settings: As for `TextClassifier`. The default model is `crf`.
        task: `pos` or `ner`. The default is `ner` if all tags are `O` or start with `B-` or `I-`.

    >>> import deeplo
    >>> deeplo.Tagger(model__c2=0.01).fit([["dogs", "bark"]], [["NOUN", "VERB"]]).predict(["dogs bark"])
    [['NOUN', 'VERB']]
    """

    _tasks = ("pos", "ner")

    def predict(self, X: Any) -> list[list[Any]]:
        """Return a list of tags for each sentence."""
        predictions, given = self._predictions(X), {_name(tag): tag for tag in self.classes_.tolist()}
        task = self.predictor_.task
        repaired = (task.example("", list(each.label), each.label).label for each in predictions)  # spans start with B-
        return [[given.get(tag, tag) for tag in tags] for tags in repaired]

    def _learn_labels(self, labels: Sequence[Any]) -> str:
        self.classes_ = _classes([tag for tags in labels for tag in tags])
        return "ner" if {str(tag)[:2] for tag in self.classes_} <= {"O", "B-", "I-"} else "pos"

    def _inputs(self, inputs: Any) -> list[Any]:
        return [text.split() if isinstance(text, str) else text for text in super()._inputs(inputs)]

    def _label(self, label: Any) -> Any:
        """A sentence that lacks any of its tags is unlabelled."""
        given = label.split() if isinstance(label, str) else label if np.iterable(label) else [label]
        tags = list(map(super()._label, given))
        return tags if tags and all(tag is not None for tag in tags) else None


class Transducer(_Estimator):
    """Rewrite each word as another: its modern spelling, its lemma or its transliteration.

    Args:
        model, strategy, seed, embeddings, config_dirs, settings: As for `TextClassifier`. The default is `rewrite`.

    >>> import deeplo
    >>> deeplo.Transducer().fit(["vnto", "vpon", "vs"], ["unto", "upon", "us"]).predict(["vpon"])
    ['upon']
    """

    _tasks = ("normalization",)

    def predict(self, X: Any) -> list[str]:
        """Return a string for each word."""
        return [str(prediction.label) for prediction in self._predictions(X)]


def _column(values: Any) -> Any:
    """Return the only column of a frame or a matrix, and anything else as it is."""
    is_one_column = getattr(values, "ndim", 1) == 2 and values.shape[1] == 1
    return getattr(values, "iloc", values)[:, 0] if is_one_column else values


def _name(label: Any) -> str:
    """Models learn labels as text. pandas holds whole numbers as floats once one is missing, so 1.0 is named 1."""
    is_whole = isinstance(label, float | np.floating) and float(label).is_integer()
    return nfc(
        str(int(label) if is_whole else pd.Timestamp(label) if isinstance(label, np.datetime64) else label)
    ).strip()


def _classes(labels: Sequence[Any]) -> NDArray[Any]:
    classes = sorted(set(labels), key=lambda label: (isinstance(label, str), label))
    name, count = Counter(map(_name, classes)).most_common(1)[0]
    require(count == 1, f"Several different labels in y read as {name!r}. Spell them alike, or rename one.")
    return pd.Index(classes).to_numpy()


def _warn(event: Event) -> None:
    if isinstance(event, Notice):
        warnings.warn(str(event), stacklevel=2)
