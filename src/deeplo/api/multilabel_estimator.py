"""The scikit-learn estimator for texts with any number of labels."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deeplo.api.estimator_base import Estimator
from deeplo.api.estimator_data import classes_of, label_name
from deeplo.core.errors import require
from deeplo.core.labels.sets import LabelSet


class MultiLabelClassifier(Estimator):
    """Give each text any number of labels. `y` has a list or set for each text, or is a 0/1 matrix or frame.

    None, or a row that is all missing, means "not labelled yet". Predictions come back in the form that `y` had.

    Args:
        model, strategy, seed, embeddings, config_dirs, settings: As for `TextClassifier`.

    >>> import deeplo
    >>> texts, labels = ["rent", "gas", "rent and gas", "hello"], [["home"], ["bill"], ["home", "bill"], []]
    >>> deeplo.MultiLabelClassifier().fit(texts, labels).predict_proba(["gas"]).shape
    (1, 2)
    """

    _tasks = ("multilabel",)

    def fit(self, X: Any, y: Any, unlabelled: Any = None) -> Self:
        """Train on the texts `X` and their labels `y`. Texts that are not labelled yet join the `unlabelled` ones."""
        self._matrix_columns = _columns_of_matrix(y)
        return super().fit(X, y, unlabelled)

    def predict(self, X: Any) -> Any:
        """Return a list of labels for each text, or a 0/1 matrix with a column for each of `classes_`."""
        predictions, classes = self._predictions(X), self.classes_.tolist()
        rows = [[label_name(label) in each.label for label in classes] for each in predictions]
        if self._matrix_columns is None:
            return [list(compress(classes, row)) for row in rows]
        return np.array(rows, int).reshape(-1, len(classes))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return each text's probability of each of `classes_`. A row need not add up to 1."""
        predictions, names = self._predictions(X), [label_name(label) for label in self.classes_]
        return np.array([LabelSet().chances(each, names) for each in predictions]).reshape(-1, len(names))

    def _pairs(self, inputs: Any, labels: Any) -> tuple[list[Any], list[Any]]:
        if (columns := _columns_of_matrix(labels)) is not None:
            frame = pd.DataFrame(labels.toarray() if hasattr(labels, "toarray") else labels)
            require((frame.isna() | frame.isin([0, 1])).all(axis=None), "A matrix y holds only 0 and 1.", key="y")
            rows = frame.astype(float).to_numpy()
            labels = [None if np.isnan(row).all() else list(compress(columns, row == 1)) for row in rows]
        return super()._pairs(inputs, labels)

    def _label(self, label: Any) -> Any:
        if isinstance(label, str):
            return list(LabelSet().parse([label])) if label.strip() else None
        if np.iterable(label):
            return list(label)
        return None if pd.isna(label) else [label]

    def _learn_labels(self, labels: Sequence[Any]) -> str:
        require(any(labels), "No text has any label in y, so there is nothing to learn.", key="y")
        found = classes_of([label for own in labels for label in own])
        self.classes_ = found if self._matrix_columns is None else pd.Index(self._matrix_columns).to_numpy()
        return self._tasks[0]


def _columns_of_matrix(labels: Any) -> list[Any] | None:
    """Return the names of the columns if `labels` is an array or a frame with a column for each label."""
    if getattr(labels, "ndim", 1) != 2 or (labels.shape[1] == 1 and np.asarray(labels).dtype.kind in "OU"):
        return None
    return list(getattr(labels, "columns", range(labels.shape[1])))
