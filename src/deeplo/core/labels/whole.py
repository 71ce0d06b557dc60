"""Labels of a whole input: a class, a string or a number."""

from collections.abc import Sequence
from statistics import fmean

from deeplo.core.examples import Label, Prediction
from deeplo.core.labels.base import LabelType
from deeplo.core.records import Record, Records, Scores, Weights, ratio


class Class(LabelType):
    """One name from a fixed inventory."""

    name = "class"
    has_menu = True


class String(LabelType):
    """Any text, such as a spelling or a translation."""

    name = "string"
    is_closed = False


class Number(String):
    """A real number, kept as the text that it was written as."""

    name = "number"

    def record(self, label: Label, gold: Label) -> Record:
        error = float(gold) - float(label)
        return {"examples": 1, "squared_error": error * error}

    def score(self, records: Records, weights: Weights = None) -> Scores:
        return {"squared_error": ratio(records.total("squared_error", weights), records.total("examples", weights))}

    def combine(self, predictions: Sequence[Prediction]) -> Prediction:
        mean = fmean(float(each.label) for each in predictions)
        return Prediction(f"{mean:.6g}", fmean(each.confidence for each in predictions))
