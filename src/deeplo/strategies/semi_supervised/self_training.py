"""Self-training (Yarowsky 1995) and co-training (Blum and Mitchell 1998)."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice

from deeplo.core.errors import require
from deeplo.core.examples import MAIN, Example, Prediction, parts
from deeplo.core.learner import Context, Data, Learner, Offers, Refusal
from deeplo.core.model import Model
from deeplo.core.task import Task
from deeplo.strategies.inner import offers_in, staged
from deeplo.strategies.semi_supervised.pseudo_labelling import PseudoLabelling, PseudoLabels, Teacher

_MANY_SPANS = 3


@dataclass(frozen=True, kw_only=True)
class SelfTraining(PseudoLabelling):
    """Each round relabels the pool and accepts its most confident part, which grows by `fraction` of the rest."""

    fraction: float = 0.75

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 < self.fraction <= 1, f"fraction must be above 0 and at most 1, not {self.fraction}.", key="fraction")

    def teacher(self, data: Data, context: Context) -> Teacher:
        return lambda model, number: PseudoLabels(self.most_confident(model, data, number))

    def for_last_fit(self, accepted: Sequence[Example], data: Data, context: Context, rounds: int) -> Sequence[Example]:
        """Repeat the rounds with all labels. The old pseudo-labels would outweigh the added stopping examples."""
        accepted = ()
        for number in range(1, rounds + 1):
            accepted = self.taught(self.inner, accepted, data, context, number)
        return accepted

    def taught(
        self, learner: Learner, accepted: Sequence[Example], data: Data, context: Context, number: int
    ) -> list[Example]:
        """Fit a learner on the labels and `accepted`, and return its most confident pseudo-labels."""
        return self.most_confident(
            learner.fit(data.with_train([*data.main.train, *accepted]), context).model, data, number
        )

    def most_confident(self, model: Model, data: Data, number: int) -> list[Example]:
        """Return the most confident pseudo-labels. Each class is capped at its share of the labelled examples."""
        task, train = data.main.task, data.main.train
        for_each_labelled = (1 - (1 - self.fraction) ** number) * len(data.pool) / len(train)
        room = Counter(
            {name: math.ceil(n * for_each_labelled) for name, n in Counter(_kind(task, each) for each in train).items()}
        )
        guesses = [(_token_confidence(task, each), each.label) for each in model.predict(data.pool)]
        accepted = {}
        for row in sorted(range(len(guesses)), key=lambda row: -guesses[row][0]):
            example = replace(data.pool[row], labels={MAIN: guesses[row][1]})
            if example.label and room[kind := _kind(task, example)] > 0:
                room[kind] -= 1
                accepted[row] = example
        return [accepted[row] for row in sorted(accepted)]


@dataclass(frozen=True, kw_only=True)
class CoTraining(SelfTraining):
    """`first` and `second` each learn from the other's most confident labels. `inner` learns from both sets."""

    first: Learner
    second: Learner

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        offers = super().check(task, have)
        if isinstance(offers, Refusal):
            return offers
        for key, view in (("first", self.first), ("second", self.second)):
            if isinstance(answer := view.check(task, have), Refusal):
                reason = f"needs another model as strategy.{key}, named as for model=: this one {answer.reason}"
                return replace(answer, reason=reason)
            offers = replace(
                offers,
                uses_vectors=offers.uses_vectors or answer.uses_vectors,
                uses_noisy=offers.uses_noisy or answer.uses_noisy,
            )
        return offers

    def teacher(self, data: Data, context: Context) -> Teacher:
        exchanges = self._exchanges(data, context)
        return lambda model, number: PseudoLabels(next(exchanges))

    def for_last_fit(self, accepted: Sequence[Example], data: Data, context: Context, rounds: int) -> Sequence[Example]:
        return next(islice(self._exchanges(data, context), rounds - 1, None)) if rounds else ()

    def chooses_on_stop(self, data: Data) -> bool:
        return any(offers_in(each, data).stops_early for each in (self.inner, self.first, self.second))

    def _exchanges(self, data: Data, context: Context) -> Iterator[list[Example]]:
        from_first: list[Example] = []
        from_second: list[Example] = []
        for number in count(1):
            views = staged(context, f"round {number}, views", reports=False)
            from_first, from_second = (
                self.taught(self.first, from_second, data, views, number),
                self.taught(self.second, from_first, data, views, number),
            )
            yield _undisputed(from_first, from_second)


def _undisputed(first: Sequence[Example], second: Sequence[Example]) -> list[Example]:
    by_id = {example.id: example for example in first}
    for example in second:
        if by_id.setdefault(example.id, example).label != example.label:
            del by_id[example.id]
    return list(by_id.values())


def _kind(task: Task, example: Example) -> tuple[str, int]:
    """Return the group to balance by: a text's class, or a sentence's span count, as empty ones score highest."""
    return task.stratum(example), min(task.label_counts([example]).total(), _MANY_SPANS)


def _token_confidence(task: Task, prediction: Prediction) -> float:
    """Return the confidence per token, since a whole sentence's probability favours short sentences."""
    tokens = str(prediction.label).split() if task.kind == "translation" else parts(prediction.label)
    return prediction.confidence ** (1 / max(len(tokens), 1))
