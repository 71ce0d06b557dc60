"""What an annotator is asked about, and how much of that a budget pays for."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deeplo.core.examples import Example, Text
from deeplo.core.task import Task

Doubts = NDArray[np.floating]
"""[tokens] in tagging, otherwise [1]. The higher, the more a label is worth."""


@dataclass
class Question:
    """What is asked for at once: one input, with an example for each of its predicates if it has such.

    `copies` is how often the pool has it.
    """

    examples: list[Example]
    cost: int
    copies: int


def open_questions(pool: Iterable[Example], labelled: Iterable[Example], task: Task) -> list[Question]:
    """Each distinct input once, unless it has its labels already."""
    answered = {(example.input, example.focus) for example in labelled}
    copies: dict[Text, dict[int | None, list[Example]]] = {}
    for example in pool:
        if (example.input, example.focus) not in answered:
            copies.setdefault(example.input, {}).setdefault(example.focus, []).append(example)
    questions = []
    for by_focus in copies.values():
        examples = [same[0] for same in by_focus.values()]
        questions.append(Question(examples, sum(map(task.cost, examples)), max(map(len, by_focus.values()))))
    return questions


def within_budget(questions: Iterable[Question], size: int) -> list[Example]:
    """The examples of the first questions that `size` pays for. Nobody labels half a sentence, so none is cut."""
    chosen: list[Example] = []
    for question in questions:
        if question.cost <= size:
            chosen += question.examples
            size -= question.cost
    return chosen
