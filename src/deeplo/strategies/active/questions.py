"""What an annotator is asked about, and how much of that a budget pays for."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from deeplo.core.examples import Example, Text
from deeplo.core.task import Task


@dataclass
class Question:
    """One input to ask an annotator about. It has several examples only if it has several predicates.

    `copies` is how often the input occurs in the pool.
    """

    examples: list[Example]
    cost: int
    copies: int


def open_questions(pool: Iterable[Example], labelled: Iterable[Example], task: Task) -> list[Question]:
    """Return a question for each distinct input of the pool that is not labelled yet."""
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


def random_order(questions: Sequence[Question], rng: random.Random) -> list[int]:
    """Shuffle the pool's rows, and list each question where it first comes up. So what is common comes early."""
    occurrences = [number for number, question in enumerate(questions) for _ in range(question.copies)]
    return list(dict.fromkeys(rng.sample(occurrences, len(occurrences))))


def within_budget(questions: Iterable[Question], size: int) -> list[Example]:
    """The examples of the first questions that `size` pays for. Nobody labels half a sentence, so none is cut."""
    chosen: list[Example] = []
    for question in questions:
        if question.cost <= size:
            chosen += question.examples
            size -= question.cost
    return chosen
