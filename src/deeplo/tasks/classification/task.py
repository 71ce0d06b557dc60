"""Text classification: one label for each text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from deeplo.core import limits
from deeplo.core.errors import InputError, nearest_choices
from deeplo.core.examples import MAIN, Corpus, Example, Prediction, Text, as_string, duplicate_group, nfc
from deeplo.core.labels.whole import Class
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Record, Records, Scores, Weights
from deeplo.core.task import Annotated, Predict, Task
from deeplo.formats.tables.row import plain
from deeplo.formats.tables.table_output import table_output
from deeplo.tasks.classification.reading import HEADERS, labelled_texts, open_texts, placed, unlabelled_texts
from deeplo.tasks.classification.scores import accuracy, class_record, class_scores, macro_f1
from deeplo.tasks.classification.sheet import own_classes, write_sheet
from deeplo.tasks.labels import (
    class_key,
    merged_classes,
    require_few_labels,
    require_recurring,
    require_single_labels,
    unlabelled_notice,
)


@dataclass(frozen=True)
class Classification(Task):
    """An input and a label are each one string. `positive` is the class that is scored against the rest."""

    name = "classification"
    kind = "classification"
    label_type = Class()

    positive: str | bool | None = None
    primary: Literal["macro_f1", "accuracy"] = field(default="macro_f1", kw_only=True)  # type: ignore[misc]

    def example(self, name: str, text: str | Sequence[str], label: Text | None = None) -> Example:
        text = nfc(as_string(text)).strip()
        if label is not None and not isinstance(label, str):
            raise InputError(f"Example {name} has the label {label!r}. Give each text one label, as a string.")
        return Example(name, duplicate_group(text), text, {} if label is None else {MAIN: nfc(label).strip()})

    def read(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        layout, rows = labelled_texts(path, options, needs_feedback=name == "train")
        pairs, blank = [pair for pair in rows if pair.label], [pair for pair in rows if not pair.label]
        unlabelled = tuple(
            placed(self.example(f"{name}:unlabelled:{number}", pair.input), pair)
            for number, pair in enumerate(blank, 1)
        )
        examples = tuple(
            placed(self.example(f"{name}:{number}", pair.input, pair.label), pair)
            for number, pair in enumerate(pairs, 1)
        )
        first_lines: dict[str, int] = {}
        for example, pair in zip(examples, pairs, strict=True):
            first_lines.setdefault(str(example.label), pair.line)
        require_few_labels(len(first_lines), limits.DISTINCT_CLASSES, "labels", path)
        if options.label_column is None and plain(str(layout.facts["label_column"])) not in HEADERS.labels:
            require_recurring(len(first_lines), len(pairs), path)
        if not options.exact_labels:
            require_single_labels(first_lines, path)
        if name == "train" and self.positive is not None and self._positive_among(first_lines) not in first_lines:
            choices = nearest_choices(str(self.positive), first_lines)
            raise InputError(f"task.positive={self.positive} is not one of the labels. {choices}", path)
        notices = (*layout.notices, *unlabelled_notice([pair.line for pair in blank], path))
        return Corpus(examples, layout.facts, notices, unlabelled)

    def harmonised(self, corpora: Mapping[str, Corpus]) -> Mapping[str, Corpus]:
        return merged_classes(corpora)

    def read_unlabelled(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        return unlabelled_texts(self, path, options, name)

    def write(self, examples: Sequence[Example], path: Path) -> None:
        with table_output(path, ["text", "label"]) as write_row:
            for example in examples:
                write_row([str(example.input), str(example.label)])

    def annotate(self, predict: Predict, source: Path, output: Path | None, options: ReadOptions) -> Annotated:
        layout = open_texts(source, replace(options, label_column=None))
        return write_sheet(self, predict, layout, partial(own_classes, layout, options), output)

    def records(
        self,
        gold: Sequence[Example],
        predicted: Sequence[Prediction],
        train: Sequence[Example] = (),
        target: str = MAIN,
    ) -> list[Record]:
        positive = self._positive_among(predicted[0].classes if predicted else ())
        pairs = zip(gold, predicted, strict=True)
        return [class_record(str(example.labels[target]), prediction, positive) for example, prediction in pairs]

    def score(self, records: Records, weights: Weights = None) -> Scores:
        labels = [*records.suffixes("gold:"), *records.suffixes("predicted:")]
        scores = class_scores(records, weights, self._positive_among(labels))
        return {self.primary: scores[self.primary]} | scores

    def primary_score(self, records: Records, weights: Weights) -> float | None:
        weights = np.ones(len(records)) if weights is None else weights
        return (macro_f1 if self.primary == "macro_f1" else accuracy)(records, weights)

    def stratum(self, example: Example) -> str:
        return str(example.labels.get(MAIN, ""))

    def _positive_among(self, labels: Iterable[str]) -> str | None:
        """Return the label that `positive` names, in whichever spelling the class has."""
        if self.positive is None:
            return None
        given = nfc(str(self.positive))
        alike = [label for label in labels if class_key(label) == class_key(given)]
        return alike[0] if alike and given not in alike else given
