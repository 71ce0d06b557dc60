"""Finding the labels that are most likely wrong, and writing them out to be checked."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from deeplo.core.examples import Example, Prediction
from deeplo.core.task import Suspect, Task
from deeplo.formats.batches.batch import Suggestion, joined
from deeplo.formats.output import json_line, rounded, text_output

FOLDS = 10
TFIDF_SETTINGS = {"topics": 30, "regularization": 1.0, "balanced": True}
"""A strong penalty keeps wrong labels from teaching much, and equal weights keep rare classes from looking wrong."""
_DOUBTFUL = 0.5


def suspects(task: Task, examples: Sequence[Example], predictions: Sequence[Prediction]) -> list[Suspect]:
    """Rank labelled examples by the most suspect part of their label. `predictions` must be made out of fold.

    A label type changes how one label is judged with its `suspicion`. A task can also compare the examples with each
    other, in its `suspects`.
    """
    return sorted(task.suspects(examples, predictions), key=lambda suspect: -max(suspect.suspicion, default=0))


def as_fields(task: Task, suspect: Suspect) -> dict[str, Any]:
    example, prediction, suspicion, reason = suspect
    as_json = task.label_type.to_output
    fields = {"input": example.input, "label": as_json(example.label), "prediction": as_json(prediction.label)}
    figures = {"confidence": rounded(prediction.confidence), "suspicion": rounded(max(suspicion, default=0))}
    return fields | figures | {"line": example.line} | ({"reason": reason} if reason else {})


def write_json_lines(task: Task, found: Sequence[Suspect], output: Path) -> None:
    with text_output(output) as stream:
        stream.writelines(json_line(as_fields(task, suspect)) for suspect in found)


def as_suggestions(task: Task, found: Sequence[Suspect]) -> list[Suggestion]:
    """Make a batch's entries. They hold the user's own labels, so that a row checked in haste changes nothing.

    A batch knows an example by its text, so copies of a text share one entry, and one answer.
    """
    copies: dict[object, list[Suspect]] = {}
    for suspect in found:
        copies.setdefault(suspect.example.input, []).append(suspect)
    suggestions = []
    for same in copies.values():
        example, prediction, suspicion, reason = same[0]
        own, guessed = (task.label_type.to_rows(label) for label in (example.label, prediction.label))
        lines = ", ".join(str(each.example.line) for each in same if each.example.line)
        second_opinion = [joined(guess) if guess != cells else "" for cells, guess in zip(own, guessed, strict=True)]
        doubtful = [value >= min(_DOUBTFUL, max(suspicion)) for value in suspicion]
        suggestions.append(Suggestion(example.input, own, doubtful, reason, second_opinion=second_opinion, place=lines))
    return suggestions
