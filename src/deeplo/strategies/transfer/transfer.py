"""Learning from the labels of other languages or domains, as far as they help on the user's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from deeplo.core.errors import Notice, require, require_at_least
from deeplo.core.events import Listing
from deeplo.core.examples import Example
from deeplo.core.learner import Context, Data, Fit, Learner, Offers, Refusal
from deeplo.core.model import Model
from deeplo.core.needs import BORROWING, RELATED
from deeplo.core.records import Records
from deeplo.core.sampling import assign_folds, without_copies_of
from deeplo.core.task import Task
from deeplo.resources.related import NO_SHARED_LABEL, by_collection
from deeplo.strategies.inner import offers_in, staged
from deeplo.strategies.transfer.methods import Borrower, Method, Plan, sample_of, with_known_labels

_SOURCE_SIZES = {"tokens": 20_000, "examples": 5_000}
_TRIAL_DIVISOR = 4
_SHORTLISTS = (1, 3)
_MIXING_WEIGHTS = (1.0, 0.25)
_ENOUGH_HELD_OUT = {"tokens": 5_000, "examples": 1_000}


@dataclass(frozen=True, kw_only=True)
class Transfer:
    """Fits `inner` with the help of related sources, which are chosen on folds of the user's labels.

    A model that has a way of its own to use sources, as `pretrained` has, is handed them all. For any other:

    1. A model of each source alone is scored on the user's labels, which ranks the sources.
    2. The best source, the best three and all of them are cross-validated with the first method that suits the model.
    3. The other methods and weights are cross-validated with the best of those sets.

    To save time, steps 2 and 3 use a quarter of `source_size`.
    The best plan is fitted on all labels. If none beats the user's labels alone, nothing is borrowed.
    """

    inner: Learner
    method: Method | Literal["auto"] = "auto"
    source_size: int | None = None
    folds: int = 3

    def __post_init__(self) -> None:
        require_at_least(1, source_size=self.source_size)
        require_at_least(2, folds=self.folds)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        if isinstance(offers := self.inner.check(task, have - {RELATED}), Refusal):
            return offers
        if RELATED not in have:
            return Refusal("needs labels from other languages or domains: give dataset.related", needs=RELATED)
        if self._hands_over(task, have):
            return self.inner.check(task, have | {BORROWING})
        if not self._methods(offers):
            ability = "reads another tagger's output" if self.method == "prior" else "can continue training"
            return Refusal(f"needs a model that {ability} for strategy.method={self.method}")
        uses = (*offers.uses_resources, RELATED)
        return replace(offers, continues=False, reads_token_features=False, uses_resources=uses)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        task, sources = data.main.task, data.resources[RELATED]
        if not data.main.train:
            context.emit(Notice("You gave no labels of your own, so the model is learnt from the related data alone."))
        if self._hands_over(task, data.have()):
            resources = {**data.resources, RELATED: self._handed_over(data), BORROWING: True}
            return self.inner.fit(replace(data, resources=resources), context, start)
        own = replace(data, resources={name: each for name, each in data.resources.items() if name != RELATED})
        borrower = Borrower(self.inner, own, sources, self.source_size or _SOURCE_SIZES[task.unit], context)
        if not data.main.train:
            return borrower.source_fit(tuple(borrower.sources))
        return borrower.fit(self._best_plan(borrower, own, context), own.main.train, context)

    def _hands_over(self, task: Task, have: frozenset[str]) -> bool:
        offers = self.inner.check(task, have | {BORROWING})
        return self.method in ("auto", "prior") and isinstance(offers, Offers) and RELATED in offers.uses_resources

    def _handed_over(self, data: Data) -> dict[str, Sequence[Example]]:
        """Such a model learns from the sources only once, so by default it gets twice as much of each collection.

        Tagged sentences stay whole, since an encoder reads each word in its context.
        """
        task, sources = data.main.task, data.resources[RELATED]
        size = self.source_size or 2 * _SOURCE_SIZES[task.unit]
        is_cut = task.has_spans or task.kind == "classification"
        known = set(task.label_counts(data.main.train)) if is_cut else set()
        usable = {
            name: parts
            for name, source in sources.items()
            if (parts := [part for example in source for part in with_known_labels(example, task, known)])
        }
        require(usable, NO_SHARED_LABEL, key="dataset.related")
        return {
            name: sample_of(source, task, size // len(collection))
            for collection in by_collection(usable).values()
            for name, source in collection.items()
        }

    def _methods(self, offers: Offers) -> list[Method]:
        suits: dict[Method, bool] = {
            "prior": offers.reads_token_features,
            "source_first": offers.continues and bool(offers.parts),
            "mixing": True,
        }
        return [method for method, does in suits.items() if does and self.method in ("auto", method)]

    def _best_plan(self, borrower: Borrower, data: Data, context: Context) -> Plan:
        task, train, offers = data.main.task, data.main.train, offers_in(self.inner, data)
        sign = 1 if task.higher_is_better else -1
        alone = {name: _score(task, [(borrower.screening_fit(name).model, train)]) for name in borrower.sources}
        ranked = sorted(alone, key=lambda name: -sign * alone[name])
        ways = [(m, weight) for m in self._methods(offers) for weight in (_MIXING_WEIGHTS if m == "mixing" else [1.0])]
        everything = tuple(sorted(ranked))
        folds = _folds(task, train, self.folds, 1 if offers.parts else self.folds, context)
        if not folds:
            context.emit(Notice("There are too few labelled examples to choose sources on, so all of them are used."))
            return Plan(everything, *ways[0])
        scores: dict[Plan, float] = {}
        trial = Borrower(self.inner, data, borrower.sources, borrower.size // _TRIAL_DIVISOR, context)

        def merit(plan: Plan) -> float:
            if plan not in scores:
                quiet = staged(context, f"trying {plan.method or 'no source'}", reports=False)
                scores[plan] = _score(task, [(trial.fit(plan, kept, quiet).model, held) for kept, held in folds])
            return sign * scores[plan]

        shortlists = [*(tuple(sorted(ranked[:count])) for count in _SHORTLISTS), everything]
        first = max((Plan(names, *ways[0]) for names in shortlists), key=merit)
        best = max([Plan(), *(Plan(first.sources, *way) for way in ways)], key=merit)
        for listing in _listings(task, {name: alone[name] for name in ranked}, scores, best):
            context.emit(listing)
        return best


def _folds(
    task: Task, train: Sequence[Example], count: int, most: int, context: Context
) -> list[tuple[list[Example], list[Example]]]:
    """Return at most `most` of `count` folds, as kept and held-out examples. Many labels need fewer folds."""
    fold_of = assign_folds(train, task, count, context.rng("transfer"))
    needed = -(-_ENOUGH_HELD_OUT[task.unit] * count // sum(map(task.cost, train)))
    parts = ([each for each, fold in zip(train, fold_of, strict=True) if fold == number] for number in range(count))
    return [(kept, held) for held in parts if held and (kept := without_copies_of(held, train))][: min(most, needed)]


def _score(task: Task, trials: Sequence[tuple[Model, Sequence[Example]]]) -> float:
    """Return the primary metric over the examples of all trials, each predicted by its own model."""
    records = [
        record
        for model, gold in trials
        for record in task.records(gold, list(model.predict([example.unlabelled() for example in gold])))
    ]
    return task.primary_score(Records(records), None) or 0.0


def _listings(task: Task, alone: Mapping[str, float], scores: Mapping[Plan, float], best: Plan) -> list[Listing]:
    sources = [(name, score, "yes" if name in best.sources else "no") for name, score in alone.items()]
    plans = [
        (plan.method or "your labels alone", len(plan.sources), plan.weight, score, "yes" if plan == best else "")
        for plan, score in scores.items()
    ]
    return [
        Listing("Sources", ("source", task.primary, "used"), sources, "Each source's own model, on your labels."),
        Listing(
            "Ways to borrow",
            ("method", "sources", "weight", task.primary, "chosen"),
            plans,
            "Scores on held-out parts of your training labels. The best is a little optimistic.",
        ),
    ]
