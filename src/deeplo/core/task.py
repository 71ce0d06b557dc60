"""The task protocol: what an example and a label are, how they are read and written, and how they are scored."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import tee
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from deeplo.core.errors import InputError, Notice
from deeplo.core.examples import MAIN, Corpus, Example, Label, Prediction, Text
from deeplo.core.labels.base import LabelType
from deeplo.core.labels.tokens import Spans
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Record, Records, Scores, Weights

Predict = Callable[[Iterable[Example]], Iterable[Prediction]]


class Annotated(NamedTuple):
    """The result of `Task.annotate`: how much was labelled, as in `Task.counts`, and warnings about the file."""

    counts: dict[str, int]
    notices: Sequence[Notice]


class Suspect(NamedTuple):
    """A labelled example, and how likely each part of its label is to be wrong. `reason` is shown to the user."""

    example: Example
    prediction: Prediction
    suspicion: Sequence[float]
    reason: str = ""


@dataclass(frozen=True)
class Task(ABC):
    """What the examples and labels of a problem are, how its files are read and written, and how it is scored.

    A subclass sets `name`, `kind`, `label_type` and `primary`, and implements the abstract methods. Its dataclass
    fields are its settings. Learners look at `kind` and never at `name`, so a new task of a known kind needs no new
    model. The built-in kinds are tagging, classification, regression, transduction, translation and language_modelling.

    >>> from deeplo.tasks import task_named
    >>> task = task_named("pos")
    >>> gold = task.example("1", ["Dogs", "bark"], ("NOUN", "VERB"))
    >>> task.score(Records(task.records([gold], [Prediction(("NOUN", "NOUN"), 0.6)])))[task.primary]
    0.5
    """

    name: ClassVar[str]
    kind: ClassVar[str]
    primary: ClassVar[str]
    higher_is_better: ClassVar[bool] = True
    score_range: ClassVar[tuple[float, float]] = (0.0, 1.0)
    """The lowest and the highest value that `primary` can have."""
    unit: ClassVar[Literal["tokens", "examples"]] = "examples"
    has_focus: ClassVar[bool] = False
    """Its labels depend on `Example.focus`, so a model that does not see that cannot learn them."""

    @property
    @abstractmethod
    def label_type(self) -> LabelType:
        """The type of `Example.label`, usually a class variable. A task with several layers gives `Layers`."""

    @property
    def has_spans(self) -> bool:
        return isinstance(self.label_type, Spans)

    @abstractmethod
    def read(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        """The labelled examples of a file. `name` is its role, such as train, and starts their ids."""

    @abstractmethod
    def read_unlabelled(self, path: Path, options: ReadOptions, name: str) -> Corpus:
        """The inputs of a file, without whatever labels it has."""

    @abstractmethod
    def example(self, name: str, text: str | Sequence[str], label: Label = None) -> Example:
        """An example from Python values, cleaned as those read from a file are."""

    @abstractmethod
    def annotate(self, predict: Predict, source: Path, output: Path | None, options: ReadOptions) -> Annotated:
        """Label the file `source` into `output`, or onto standard output."""

    def records(
        self,
        gold: Sequence[Example],
        predicted: Sequence[Prediction],
        train: Sequence[Example] = (),
        target: str = MAIN,
    ) -> list[Record]:
        """Return the counts that `score` needs, a record for each example. Words in `train` count as seen."""
        pairs = zip(gold, predicted, strict=True)
        return [self.label_type.record(prediction.label, example.labels[target]) for example, prediction in pairs]

    def score(self, records: Records, weights: Weights = None) -> Scores:
        """Return every metric, `primary` first. An undefined metric is None."""
        scores = self.label_type.score(records, weights)
        return {self.primary: scores[self.primary]} | scores

    def suspects(self, examples: Sequence[Example], predictions: Sequence[Prediction]) -> Iterable[Suspect]:
        """Judge each example's label for `review`, given a prediction from a model that did not see the example."""
        for example, prediction in zip(examples, predictions, strict=True):
            yield Suspect(example, prediction, self.label_type.suspicion(prediction, example.label).tolist())

    def best_by_layer(self, scores: Sequence[Scores]) -> LabelType | None:
        """Given several models' scores, return a label type whose `combine` takes each layer from its best model.

        Return None if one model is best in all layers, or if the labels have no layers.
        """
        return None

    def label_counts(self, examples: Iterable[Example]) -> Counter[str]:
        """How often each label occurs. Empty where labels are not a closed set."""
        return Counter(name for example in examples for name in self.label_type.names(example.label))

    def trained_on(self, train: Corpus) -> Self:
        """Return the task with the settings that it learns from the training file, such as how to split text."""
        return self

    def settings(self) -> dict[str, Any]:
        """What a saved model keeps of its task, as JSON."""
        return asdict(self)

    def with_settings(self, settings: Mapping[str, Any]) -> Self:
        """Restore what `settings` gave."""
        return replace(self, **settings)

    def corpus(self, name: str, pairs: Iterable[Sequence[Text]]) -> Corpus:
        """Make a corpus from (input, label) pairs, with the ids that `read` would give."""
        return Corpus(tuple(self.example(f"{name}:{n}", text, label) for n, (text, label) in enumerate(pairs, 1)))

    def harmonised(self, corpora: Mapping[str, Corpus]) -> Mapping[str, Corpus]:
        """Make a dataset's corpora, given by role, agree with each other, for example in how a class is spelt."""
        return corpora

    def write(self, examples: Sequence[Example], path: Path) -> None:
        """Write labelled examples for `read`, in the format that the extension names."""
        raise InputError(f"Labelled examples of task={self.name} cannot be written to a file.", path)

    def label_choices(self, names: Iterable[str]) -> list[str]:
        """What an annotator may write, given the keys of `label_counts`."""
        return sorted(set(names))

    def without_model(self, example: Example) -> Prediction | None:
        """Return the prediction for an input that no model should see, such as an empty one, and otherwise None."""
        return None if example.input else Prediction(example.input, 1.0, (), np.zeros((0, 0)))

    def labelled_by(self, predict: Predict, examples: Iterable[Example]) -> Iterator[Prediction]:
        in_order, to_label = tee(examples)
        predictions = iter(predict(example for example in to_label if self.without_model(example) is None))
        for example in in_order:
            yield self.without_model(example) or next(predictions)

    def primary_score(self, records: Records, weights: Weights) -> float | None:
        """Return the primary metric alone. The bootstrap calls this often, so override it if `score` is slow."""
        return self.score(records, weights)[self.primary]

    def signatures(self) -> dict[str, str]:
        """Name the exact variant of each metric that has several, so that scores can be compared with others'."""
        return {}

    def score_labels(self, records: Records) -> dict[str, Scores]:
        return self.label_type.score_labels(records)

    def counts(self, examples: Sequence[Example]) -> dict[str, int]:
        return {"examples": len(examples), self.unit: sum(map(self.cost, examples))}

    def cost(self, example: Example) -> int:
        """Return how much of a label budget the example uses, in `unit`."""
        return 1

    def cut(self, example: Example, budget: int) -> Example | None:
        """The longest start of an example that costs at most `budget`, if it can be cut at all."""
        return None

    def stratum(self, example: Example) -> str:
        """Name the example's stratum. Each side of a split gets its share of every stratum."""
        return ""
