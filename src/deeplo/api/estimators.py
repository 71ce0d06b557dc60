"""The scikit-learn estimators for classes, tags and rewritten words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from deeplo.api.estimator_base import Estimator
from deeplo.api.estimator_data import classes_of, label_name
from deeplo.core.errors import require
from deeplo.core.examples import Prediction
from deeplo.tasks.tagging.task import Tagging


class TextClassifier(ClassifierMixin, Estimator):  # type: ignore[misc]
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
    score = Estimator.score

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
        self.classes_ = classes_of(labels)
        self._columns: dict[Any, int] = {label_name(label): column for column, label in enumerate(self.classes_)}
        shares = np.bincount([self._columns[label_name(label)] for label in labels]) / len(labels)
        self._prior = Prediction(label_name(self.classes_[shares.argmax()]), shares.max(), tuple(self._columns), shares)
        return self._tasks[0]

    def _predictions(self, inputs: Any) -> list[Prediction]:
        """A file's empty text gets no class, but scikit-learn needs one, so it gets the commonest."""
        return [prediction if prediction.label else self._prior for prediction in super()._predictions(inputs)]


class Tagger(Estimator):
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
        predictions, given = self._predictions(X), {label_name(tag): tag for tag in self.classes_.tolist()}
        task = self.predictor_.task
        assert isinstance(task, Tagging)
        repaired = (task.canonical(prediction.label) for prediction in predictions)  # spans start with B-
        return [[given.get(tag, tag) for tag in tags] for tags in repaired]

    def _learn_labels(self, labels: Sequence[Any]) -> str:
        self.classes_ = classes_of([tag for tags in labels for tag in tags])
        return "ner" if {str(tag)[:2] for tag in self.classes_} <= {"O", "B-", "I-"} else "pos"

    def _inputs(self, inputs: Any) -> list[Any]:
        return [text.split() if isinstance(text, str) else text for text in super()._inputs(inputs)]

    def _label(self, label: Any) -> Any:
        """A sentence that lacks any of its tags is unlabelled."""
        given = label.split() if isinstance(label, str) else label if np.iterable(label) else [label]
        tags = list(map(super()._label, given))
        return tags if tags and all(tag is not None for tag in tags) else None


class Transducer(Estimator):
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
