"""The addition task of Hochreiter and Schmidhuber 1997: the sum of the two marked numbers in a long sequence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from deeplo.core.errors import InputError, quoted
from deeplo.core.examples import Corpus, Example, Text
from deeplo.core.labels.whole import Number
from deeplo.core.read_options import ReadOptions
from deeplo.core.task import Annotated, Predict, Task
from deeplo.tasks.classification.reading import labelled_texts, placed
from deeplo.tasks.classification.task import Classification

_TABLES = Classification()


@dataclass(frozen=True)
class Addition(Task):
    """An input is steps between spaces, each a number and its mark: `0.25;1`. Files are as in classification."""

    name = "addition"
    kind = "regression"
    label_type = Number()
    primary = "squared_error"
    higher_is_better = False
    score_range = (0.0, math.inf)

    def example(self, name: str, text: str | Sequence[str], label: Text | None = None) -> Example:
        return _TABLES.example(name, text, label)

    def read(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        layout, pairs = labelled_texts(path, options)
        for pair in pairs:
            if not _is_number(pair.label):
                raise InputError(f"The label {quoted(pair.label)} is no number. Write it as 1.25.", path, pair.line)
        examples = (
            placed(self.example(f"{name}:{n}", pair.input, pair.label), pair) for n, pair in enumerate(pairs, 1)
        )
        return Corpus(tuple(examples), layout.facts, tuple(layout.notices))

    def read_unlabelled(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        return _TABLES.read_unlabelled(path, options, name)

    def annotate(self, predict: Predict, source: Path, output: Path | None, options: ReadOptions) -> Annotated:
        return _TABLES.annotate(predict, source, output, options)


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False
