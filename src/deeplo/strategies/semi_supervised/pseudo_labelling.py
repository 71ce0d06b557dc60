"""The loop that all pseudo-labelling strategies share: label the pool, refit, and repeat while it helps."""

import math
from abc import ABC, abstractmethod
from bisect import bisect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate

from deeplo.core.errors import Notice, require_at_least
from deeplo.core.events import Measure, Point, Round
from deeplo.core.examples import Example
from deeplo.core.learner import Context, Data, Export, Fit, Learner, Offers, Refusal, Target, wrong_kind
from deeplo.core.model import Model
from deeplo.core.needs import POOL
from deeplo.core.task import Task
from deeplo.strategies.inner import offers_in, staged, stop_score

ACCEPTED = "accepted.tsv"
_ENOUGH_TO_CHOOSE_ON = {"examples": 100, "tokens": 1000}


@dataclass(frozen=True)
class PseudoLabels:
    """The pseudo-labelled examples that a round trains on, and figures about them for the report."""

    accepted: Sequence[Example]
    measures: Mapping[str, float | None] = field(default_factory=dict)


Teacher = Callable[[Model, int], PseudoLabels]
"""Labels the pool, given the latest model and the round's number, counted from 1."""


@dataclass(frozen=True, kw_only=True)
class PseudoLabelling(ABC):
    """Round 0 fits `inner` on the labels alone. Each later round refits it with the pseudo-labels added.

    It stops after `patience` rounds without a gain on the stopping examples, and keeps the best round. A tie goes to
    the later round, except against round 0. If the stopping examples came out of the label budget, a last fit trains on
    them too, so that no labels are wasted.
    """

    inner: Learner
    rounds: int = 5
    patience: int = 2
    pool_size: int | None = None

    def __post_init__(self) -> None:
        require_at_least(1, rounds=self.rounds, patience=self.patience, pool_size=self.pool_size)

    @abstractmethod
    def teacher(self, data: Data, context: Context) -> Teacher: ...

    def for_last_fit(self, accepted: Sequence[Example], data: Data, context: Context, rounds: int) -> Sequence[Example]:
        """Return the pseudo-labels for the last fit, whose `data` includes the stopping examples in training."""
        return accepted

    def chooses_on_stop(self, data: Data) -> bool:
        """Return whether a wrapped learner needs the stopping examples to stay held out."""
        return offers_in(self.inner, data).stops_early

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        refusal = wrong_kind(
            task, "classification", "tagging", "transduction", "translation", "glossing", sees_focus=True
        )
        offers = refusal or self.inner.check(task, have)
        if isinstance(offers, Refusal):
            return offers
        if POOL not in have:
            return Refusal("needs unlabelled text: dataset.unlabelled, or what dataset.size leaves over", needs=POOL)
        return replace(offers, stops_early=True, continues=False)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        main = data.main
        may_refit = main.may_train_on_stop and main.stop and not self.chooses_on_stop(data)
        data = replace(data, pool=_new_texts(data))
        if self.pool_size is not None:
            shuffled = context.rng("pool").sample(data.pool, len(data.pool))
            fitting = bisect(list(accumulate(map(main.task.cost, shuffled))), self.pool_size)  # whole examples only
            data = replace(data, pool=shuffled[: max(fitting, 1)])
        if not data.pool:
            context.emit(Notice("No unlabelled text is left once the labelled and scored ones are out. Give more."))
        teach = self.teacher(data, context)
        pseudo_labels, best_score, stalled = PseudoLabels(()), -math.inf, 0
        kept = 0
        for number in range(self.rounds + 1):
            fit = self.inner.fit(
                data.with_train([*main.train, *pseudo_labels.accepted]), staged(context, f"round {number}")
            )
            score = stop_score(fit.model, main)
            context.emit(
                Round(
                    number,
                    fit.model,
                    accepted=pseudo_labels.accepted,
                    measures={"stop": score, **pseudo_labels.measures},
                )
            )
            context.emit(Point("Score on the stopping examples, by round", number, {main.task.primary: score}))
            signed = -math.inf if score is None else score if main.task.higher_is_better else -score
            stalled = 0 if signed > best_score or not number else stalled + 1
            if not number or signed > best_score or (signed == best_score and (kept or not main.stop)):
                best_score, best, kept, accepted = signed, fit, number, pseudo_labels.accepted
            if number == self.rounds or stalled == self.patience or not data.pool:
                break
            earlier, pseudo_labels = pseudo_labels, teach(fit.model, number + 1)
            if not pseudo_labels.accepted or pseudo_labels.accepted == earlier.accepted:
                context.emit(Notice(f"Round {number + 1} accepted no new label, so the rounds end there."))
                break
        _say_which(kept, number, main, context)
        if may_refit:
            whole = data.with_train([*main.train, *main.stop])
            accepted = self.for_last_fit(accepted, whole, staged(context, "with all labels", reports=False), kept)
            best = self.inner.fit(data.with_train([*whole.main.train, *accepted]), staged(context, "last fit"))
        exported = accepted or pseudo_labels.accepted
        exports = {ACCEPTED: Export(partial(main.task.write, exported))} if exported else {}
        return replace(best, artifacts={**best.artifacts, **exports})


def _say_which(kept: int, last: int, main: Target, context: Context) -> None:
    context.emit(Measure("round kept", kept))
    if last and not kept:
        message = "No round beat the labels alone on the stopping examples, so round 0 is kept."
        context.emit(Notice(f"{message} The accepted labels can be exported, but the model has not learnt them."))
    unit = main.task.unit
    if last and (size := sum(map(main.task.cost, main.stop))) < _ENOUGH_TO_CHOOSE_ON[unit]:
        message = f"Round {kept} was kept on the evidence of only {size} {unit}, which is often misleading."
        context.emit(Notice(f"{message} Give a larger dataset.dev, or compare with strategy=supervised."))


def _new_texts(data: Data) -> list[Example]:
    labelled = {example.group for example in (*data.main.train, *data.main.stop)}
    return [each for each in data.pool if each.group not in labelled and data.main.task.without_model(each) is None]
