"""The two ways to train Eval and to turn its scores into labels. XGBoost is imported with this module."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from deeplo.core.errors import Notice
from deeplo.core.examples import MAIN, Example
from deeplo.core.learner import Context, Data, Learner
from deeplo.core.model import Model
from deeplo.core.sampling import assign_folds
from deeplo.resources.feedback import feedback_of, with_feedback
from deeplo.strategies.inner import staged
from deeplo.strategies.semi_supervised.evaluator import BestCandidates, Evaluator, Flags, threshold
from deeplo.strategies.semi_supervised.evidence import Cases, Evidence, Numbers, Table
from deeplo.strategies.semi_supervised.pseudo_labelling import PseudoLabels

_FOLDS = 5
_TOP_CLASSES = 3
_CLASSES_NAMED = 5


class _EvalTeacher:
    def __init__(self, learner: Learner, error_rate: float, data: Data, context: Context) -> None:
        self.learner, self.error_rate, self.data, self.context = learner, error_rate, data, context
        self.train, self.held_out = data.main.train, data.main.stop
        sizes = Counter(str(example.label) for example in self.train)
        self.classes = sorted(sizes)
        if single := [label for label in self.classes if sizes[label] == 1]:
            names = ", ".join(single[:_CLASSES_NAMED]) + ", …" * (len(single) > _CLASSES_NAMED)
            self._say(f"Eval cannot check Main on a class with one example ({len(single)}: {names}). Label more.")
        if _has_feedback(data.pool) and not _has_feedback(self.train):
            self._say(
                "No labelled example has feedback, so Eval cannot learn its worth and ignores it. Add it to train."
            )
        is_usable = _has_feedback(self.train) and _has_feedback(data.pool)
        self.feedback_columns = max(len(feedback_of(example)) for example in self.train) if is_usable else 0
        if is_usable and self.held_out and not _has_feedback(self.held_out):
            self._say("Dev has no feedback, so Eval cannot be checked on it. Add the feedback columns to dev.")
            self.held_out = ()
        self.evidence = Evidence(self.train, self.classes, self.feedback_columns)

    def _say(self, message: str) -> None:
        self.context.emit(Notice(message))

    def _gold(self, examples: Sequence[Example]) -> Numbers:
        return self.evidence.numbers(str(example.label) for example in examples)

    def _judge(
        self, evaluator: Evaluator, propose: Callable[[Sequence[Example]], Cases], texts: Sequence[Example], number: int
    ) -> BestCandidates:
        return evaluator.judge_all(texts, propose, staged(self.context, f"round {number}"))

    def _labelled(self, texts: Sequence[Example], best: BestCandidates, lowest: float) -> list[Example]:
        labels = [{MAIN: label} for label in self.classes]
        rows = np.flatnonzero(best.scores >= lowest).tolist()
        return [replace(texts[row], labels=labels[best.classes[row]]) for row in rows]


class AsPrinted(_EvalTeacher):
    """The paper's Algorithm 2.

    Eval learns from each labelled text with its own class and a random wrong one, although Main was trained on that
    text. Each round scores Main's best class for the whole pool, and accepts scores above 1 - fpRate.
    """

    def __call__(self, main: Model, number: int) -> PseudoLabels:
        gold, count = self._gold(self.train), len(self.classes)
        rng = np.random.default_rng(self.context.rng(f"wrong classes {number}").getrandbits(32))
        wrong = (gold + rng.integers(1, max(count, 2), len(gold))) % count
        evaluator = Evaluator([self.evidence.given(main, _hidden(self.train), np.c_[gold, wrong])], [gold])
        propose, lowest = partial(self.evidence.candidates, main, top=1, from_feedback=False), 1 - self.error_rate
        checked = self._judge(evaluator, propose, _hidden(self.held_out), number)
        measures = _measures(checked.scores, checked.classes == self._gold(self.held_out), lowest)
        pool = self.data.pool
        return PseudoLabels(self._labelled(pool, self._judge(evaluator, propose, pool, number), lowest), measures)


class CrossFitted(_EvalTeacher):
    """Trains Eval on out-of-fold predictions, and lets it choose among Main's top classes and the feedback's.

    Each round accepts as many labels as it can while the error on held-out labels stays within `error_rate`.

    Accepted labels are kept, since Main would only confirm them. They leak every fold's labels into later Mains, so
    Eval is trained only once. Later thresholds come from the stopping examples that have not been accepted yet, because
    those resemble the rest of the pool.
    """

    def __init__(self, learner: Learner, error_rate: float, data: Data, context: Context) -> None:
        super().__init__(learner, error_rate, data, context)
        self.waiting = data.pool
        self.accepted: list[Example] = []
        self.held_out = self._like_the_pool(self.held_out)

    def _like_the_pool(self, examples: Sequence[Example]) -> Sequence[Example]:
        """Blank feedback cells until as many are empty as in the pool, so that Eval is trained and checked alike."""
        if not (self.feedback_columns and examples):
            return examples
        rng = self.context.rng(f"empty cells {examples[0].id}")
        cells = [list(feedback_of(example)) for example in examples]
        for column, share in enumerate(self._filled_in_pool):
            filled = [row for row in cells if any(row[column : column + 1])]
            for row in rng.sample(filled, max(len(filled) - round(share * len(cells)), 0)):
                row[column] = ""
        return [with_feedback(example, tuple(row)) for example, row in zip(examples, cells, strict=True)]

    @cached_property
    def _filled_in_pool(self) -> list[float]:
        pool = self.data.pool
        filled = Counter(column for example in pool for column, cell in enumerate(feedback_of(example)) if cell)
        return [filled[column] / len(pool) for column in range(self.feedback_columns)]

    def __call__(self, main: Model, number: int) -> PseudoLabels:
        if len(self._folds) < 2:
            self._say("There are too few labelled examples to train Eval. Label more.")
            return PseudoLabels(())
        propose = partial(self.evidence.candidates, main, top=_TOP_CLASSES, from_feedback=True)
        checked, gold = self._judge(self._evaluator, propose, _hidden(self.held_out), number), self._gold(self.held_out)
        evidence = [(checked, gold), *(self._out_of_fold() if number == 1 else ())]
        scores = np.concatenate([best.scores for best, _ in evidence])
        are_right = np.concatenate([best.classes == own for best, own in evidence])
        lowest = threshold(scores, are_right, self.error_rate)
        if lowest == np.inf:
            self._say(
                f"In round {number}, the held-out labels that are left show no threshold that keeps errors within "
                f"{self.error_rate:g}. {'Label more' if number == 1 else 'Enlarge dev'}, or raise strategy.error_rate."
            )
            return PseudoLabels(self.accepted)
        best = self._judge(self._evaluator, propose, self.waiting, number)
        self.accepted = [*self.accepted, *self._labelled(self.waiting, best, lowest)]
        self.waiting, self.held_out = _below(lowest, self.waiting, best), _below(lowest, self.held_out, checked)
        return PseudoLabels(self.accepted, _measures(scores, are_right, lowest))

    @cached_property
    def _folds(self) -> list[tuple[Cases, Numbers]]:
        """Return, for each fold, the candidates that the other folds' model proposes, and the true classes."""
        assigned = assign_folds(self.train, self.data.main.task, _FOLDS, self.context.rng("cross-fitting"))
        folds = []
        for fold in sorted(set(assigned)):
            held = [example for example, own in zip(self.train, assigned, strict=True) if own == fold]
            if rest := [example for example, own in zip(self.train, assigned, strict=True) if own != fold]:
                context = staged(self.context, f"Eval's fold {fold + 1}", reports=False)
                main = self.learner.fit(self.data.with_train(rest), context).model
                evidence = Evidence(rest, self.classes, self.feedback_columns)
                cases = evidence.candidates(main, _hidden(self._like_the_pool(held)), _TOP_CLASSES, from_feedback=True)
                folds.append((cases, self._gold(held)))
        return folds

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(*zip(*self._folds, strict=True))

    def _out_of_fold(self) -> list[tuple[BestCandidates, Numbers]]:
        """Score each fold with an Eval trained on the others, since it is overconfident on its training cases."""
        return [
            (Evaluator(*zip(*self._folds[:fold], *self._folds[fold + 1 :], strict=True)).judge(cases), gold)
            for fold, (cases, gold) in enumerate(self._folds)
        ]


def _measures(scores: Table, are_right: Flags, lowest: float) -> dict[str, float | None]:
    """Return the threshold, and Eval's precision and recall at finding correct labels among held-out ones."""
    passed = scores >= lowest
    found = int((passed & are_right).sum())
    return {
        "threshold": lowest,
        "Eval precision": found / int(passed.sum()) if passed.any() else None,
        "Eval recall": found / int(are_right.sum()) if are_right.any() else None,
    }


def _below(lowest: float, texts: Sequence[Example], best: BestCandidates) -> list[Example]:
    return [texts[row] for row in np.flatnonzero(best.scores < lowest).tolist()]


def _hidden(examples: Sequence[Example]) -> list[Example]:
    return [example.unlabelled() for example in examples]


def _has_feedback(examples: Sequence[Example]) -> bool:
    return any(any(feedback_of(example)) for example in examples)
