"""Turns the lists, arrays and frames that an estimator is given into inputs and the names of labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from deeplo.core.errors import require
from deeplo.core.examples import nfc
from deeplo.tasks.prediction_inputs import texts_of


def only_column(values: Any) -> Any:
    """Return the only column of a frame or a matrix, and anything else as it is."""
    is_one_column = getattr(values, "ndim", 1) == 2 and values.shape[1] == 1
    return getattr(values, "iloc", values)[:, 0] if is_one_column else values


def inputs_of(column: Any) -> list[Any]:
    """List the inputs. A missing one is empty, and a number among texts is a text that pandas read as a number."""
    is_list = np.iterable(column) and not isinstance(column, str | Mapping)
    require(is_list, "Give the inputs as a list, an array or one column. For a single input, write [text].")
    values = ["" if pd.isna(value) is True else value for value in column]
    if any(isinstance(value, str) and value for value in values):
        values = [label_name(value) if isinstance(value, int | float) else value for value in values]
    return texts_of(values, None)


def label_name(label: Any) -> str:
    """Models learn labels as text. pandas holds whole numbers as floats once one is missing, so 1.0 is named 1."""
    if isinstance(label, float | np.floating) and float(label).is_integer():
        label = int(label)
    return nfc(str(pd.Timestamp(label) if isinstance(label, np.datetime64) else label)).strip()


def classes_of(labels: Sequence[Any]) -> NDArray[Any]:
    """Return the distinct labels in order, with numbers before strings."""
    classes = sorted(set(labels), key=lambda label: (isinstance(label, str), label))
    name, count = Counter(map(label_name, classes)).most_common(1)[0]
    require(count == 1, f"Several different labels in y read as {name!r}. Spell them alike, or rename one.")
    return pd.Index(classes).to_numpy()
