"""Yes-or-no decisions that start from a default, and depart from it only where training data shows it to be wrong."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Question(NamedTuple):
    """A place where text may be cut.

    `contexts` describe the place, from the most general to the most specific. Each comes with the number of errors
    that a rule for it must mend in order to be learnt. An empty context is skipped.
    """

    default: bool
    contexts: tuple[tuple[str, int], ...]


def decide(rules: Mapping[str, bool], question: Question) -> bool:
    """Return the answer of the most specific context that has a rule."""
    for context, _ in reversed(question.contexts):
        if context in rules:
            return rules[context]
    return question.default


def learn_rules(examples: Iterable[tuple[Question, bool]]) -> dict[str, bool]:
    """Learn rules from the errors of the default, one level of context at a time, starting with the most general.

    A rule is kept if (errors mended) - (errors made) reaches its context's threshold. Each distinct question counts
    once, with its commoner answer, so that one frequent abbreviation does not speak for all words.
    """
    votes: Counter[Question] = Counter()
    for question, answer in examples:
        votes[question] += 1 if answer else -1
    answers = {question: vote > 0 for question, vote in votes.items() if vote}
    rules: dict[str, bool] = {}
    for level in range(max((len(question.contexts) for question in answers), default=0)):
        gains: Counter[tuple[str, int, bool]] = Counter()
        for question, answer in answers.items():
            if level < len(question.contexts) and question.contexts[level][0]:
                current = decide(rules, question)
                gains[*question.contexts[level], not current] += -1 if current == answer else 1
        rules |= {context: answer for (context, needed, answer), gain in gains.items() if gain >= needed}
    return rules
