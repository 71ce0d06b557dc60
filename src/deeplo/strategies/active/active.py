"""Pool-based active learning (Lewis and Gale 1994), also over several tasks (Reichart et al. 2008)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from deeplo.core.errors import Notice, require, require_at_least
from deeplo.core.events import Event, Listing, Matrix, Measure, Progress, Round
from deeplo.core.examples import MAIN, Example
from deeplo.core.learner import Context, Data, Fit, Learner, Offers, Refusal, Target, wrong_kind
from deeplo.core.model import Model
from deeplo.core.needs import ANNOTATOR
from deeplo.core.task import Task
from deeplo.datasets.resources.auxiliary import AuxiliaryExamples
from deeplo.strategies.active.centres import encoder_of
from deeplo.strategies.active.queries import Query, QueryName, combined_ranks
from deeplo.strategies.active.questions import open_questions, within_budget
from deeplo.strategies.inner import stop_score


@dataclass(frozen=True, kw_only=True)
class Active:
    """Fits `inner`; then `rounds` times, asks for `query_size` more labels, in the task's unit, and fits again.

    Without `retrain`, each round continues the last one's weights, and the best round on the stopping examples is
    kept. With `auxiliary_query`, the targets that the annotator labels too have a say: `combine` sums their ranks
    and the main target's, or lets one of them, drawn anew each round, choose alone.
    """

    libraries: ClassVar[tuple[str, ...]] = ("scipy.sparse",)

    inner: Learner
    rounds: int = 10
    query_size: int = 100
    query: QueryName = "diverse"
    length_normalized: bool = True
    retrain: bool = True
    auxiliary_query: QueryName | None = None
    combine: Literal["ranks", "random_task"] = "ranks"

    def __post_init__(self) -> None:
        require_at_least(1, rounds=self.rounds, query_size=self.query_size)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        kinds = ("tagging", "classification", "multilabel", "transduction", "translation", "glossing", "treebank")
        refusal = wrong_kind(task, *kinds, sees_focus=True)
        offers = refusal or self.inner.check(task, have)
        if isinstance(offers, Refusal):
            return offers
        for name in (self.query, self.auxiliary_query or "random"):
            if refusal := Query(name, task.label_type).refusal(offers):
                return refusal
        if not (self.retrain or offers.continues):
            return Refusal("cannot continue from its last round, which strategy.retrain=false needs")
        if self.auxiliary_query and not offers.uses_auxiliary:
            return Refusal("learns no auxiliary target for strategy.auxiliary_query: add strategy/inner=multitask")
        if ANNOTATOR not in have:
            reason = "asks for labels from the rest of train. To have dataset.unlabelled labelled, use `deeplo suggest`"
            return Refusal(reason, needs=ANNOTATOR)
        return offers

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        assert data.annotator is not None
        queries = self._queries(data, context)
        name = "+".join(dict.fromkeys(query.name for query in queries))
        fit, diagnostics = self._fit_round(0, data, context, start)
        kept, best = (fit, diagnostics), self._merit(fit.model, data.main)
        context.emit(Round(0, fit.model, query=name))
        for number in range(1, self.rounds + 1):
            if not (asked := self._ask(number, queries, fit.model, data, context)):
                message = "Asking ended early: the pool has nothing left that fits into strategy.query_size."
                context.emit(Notice(f"{message} Raise that, or lower strategy.rounds or dataset.size."))
                break
            data = _with_answers(data, data.annotator.label(asked))
            fit, diagnostics = self._fit_round(number, data, context, start if self.retrain else fit)
            context.emit(Round(number, fit.model, query=name))
            if (merit := self._merit(fit.model, data.main)) >= best:
                kept, best = (fit, diagnostics), merit
        for event in kept[1]:
            context.emit(event)
        return kept[0]

    def _queries(self, data: Data, context: Context) -> list[Query]:
        embed = encoder_of(self.inner, data.main.task, context)
        queries = [Query(self.query, data.main.task.label_type, self.length_normalized, embed=embed)]
        if self.auxiliary_query is None:
            return queries
        others = [name for name in _columns(data) if data.targets[name].task.kind == data.main.task.kind]
        require(others, "strategy.auxiliary_query needs an auxiliary target of the same kind, in a column of train.")
        return queries + [
            Query(self.auxiliary_query, data.targets[name].task.label_type, self.length_normalized, name)
            for name in others
        ]

    def _ask(self, number: int, queries: Sequence[Query], model: Model, data: Data, context: Context) -> list[Example]:
        held_out = {example.group for example in data.main.stop}
        pool = (example for example in data.pool if example.group not in held_out)
        if not (questions := open_questions(pool, data.main.train, data.main.task)):
            return []
        if self.combine == "random_task":
            queries = [context.rng(f"task {number}").choice(queries)]
        rng = context.rng(f"query {number}")
        orders = [query.order(questions, model, data.main.train, self.query_size, rng) for query in queries]
        return within_budget((questions[each] for each in combined_ranks(orders)), self.query_size)

    def _fit_round(self, number: int, data: Data, context: Context, start: Fit | None) -> tuple[Fit, list[Event]]:
        """Return the fit and its diagnostics, which are reported only if this round's model is the one kept."""
        diagnostics: list[Event] = []

        def receive(event: Event) -> None:
            if isinstance(event, Progress):
                context.emit(replace(event, stage=f"round {number} of {self.rounds}, {event.stage}"))
            elif isinstance(event, Measure | Matrix | Listing):
                diagnostics.append(event)
            elif not isinstance(event, Round):  # the inner learner's rounds would pass for these
                context.emit(event)

        context.emit(Progress("round", number, self.rounds))
        # Under one seed, every continued round would repeat the same order of batches and the same dropout.
        seed = context.rng(f"round {number}").getrandbits(31) if number and not self.retrain else context.seed
        return self.inner.fit(data, replace(context, seed=seed, emit=receive), start), diagnostics

    def _merit(self, model: Model, main: Target) -> float:
        """Score a round, higher being better. If the last round is to be kept, all rounds score 0."""
        if self.retrain or not main.stop:
            return 0.0
        score = stop_score(model, main) or 0.0
        return score if main.task.higher_is_better else -score


def _columns(data: Data) -> list[str]:
    """The auxiliary targets whose labels come with the main ones."""
    return [name for name in data.targets if name != MAIN and all(name in each.labels for each in data.main.train)]


def _with_answers(data: Data, answers: Sequence[Example]) -> Data:
    answered = {example.id for example in answers}
    data = data.with_train([*data.main.train, *answers])
    columns = {
        name: AuxiliaryExamples(name, target.task, (), target.stop, is_column=True).target(data.main, frozenset())
        for name, target in data.targets.items()
        if name in _columns(data)
    }
    pool = [example for example in data.pool if example.id not in answered]
    return replace(data, targets={**data.targets, **columns}, pool=pool)
