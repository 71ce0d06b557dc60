"""Three ways to fit any learner with the help of related sources."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from typing import Literal, NamedTuple

from deeplo.core.errors import require
from deeplo.core.examples import MAIN, Example
from deeplo.core.learner import Context, Data, Fit, Learner, Target, seeded
from deeplo.core.sampling import hold_out, without_copies_of
from deeplo.core.spans import bio_tags, spans_of
from deeplo.core.task import Task
from deeplo.models.tagging.stacked import FirstStage, Stacked
from deeplo.resources.related import NO_SHARED_LABEL
from deeplo.strategies.inner import offers_in, staged

Method = Literal["prior", "source_first", "mixing"]

_STOP_SHARE = 0.1


class Plan(NamedTuple):
    """Which sources to borrow from, and how. The default borrows nothing.

    - `prior`: the predictions of the sources' model are features of the user's (Daumé III and Marcu 2006).
    - `source_first`: training starts from the sources' model (Zoph et al. 2016).
    - `mixing`: one fit on both. The user's examples are repeated 1 / `weight` times.
    """

    sources: tuple[str, ...] = ()
    method: Method | None = None
    weight: float | None = None


class Borrower:
    """Fits plans, and keeps the model of each set of sources. A set gives at most `size` units, in equal shares."""

    def __init__(
        self, learner: Learner, data: Data, sources: Mapping[str, Sequence[Example]], size: int, context: Context
    ) -> None:
        self.learner, self.data, self.size, self.context = learner, data, size, context
        task, own = data.main.task, [*data.main.train, *data.main.stop]
        known = set(task.label_counts(own))
        unshared = {name: without_copies_of(own, source) for name, source in sources.items()}
        self.sources = {
            name: usable
            for name, source in unshared.items()
            if (usable := [part for example in source for part in with_known_labels(example, task, known)])
        }
        require(self.sources, NO_SHARED_LABEL, key="dataset.related")
        self._fits: dict[tuple[str, ...], Fit] = {}

    def examples(self, names: Sequence[str]) -> list[Example]:
        return [example for name in names for example in self._share(name, len(names))]

    def _share(self, name: str, among: int) -> Sequence[Example]:
        return sample_of(self.sources[name], self.data.main.task, self.size // among)

    def screening_fit(self, name: str) -> Fit:
        """Fit on the share that one source has among all, so that ranking them costs about one fit."""
        return (
            self.source_fit((name,)) if len(self.sources) == 1 else self._fit_on(self._share(name, len(self.sources)))
        )

    def source_fit(self, names: tuple[str, ...]) -> Fit:
        if names not in self._fits:
            self._fits[names] = self._fit_on(self.examples(names))
        return self._fits[names]

    def _fit_on(self, examples: Sequence[Example]) -> Fit:
        """A network stops early on a part of these examples, so that it has seen none of the user's labels."""
        task = self.data.main.task
        target = Target(task, examples)
        if offers_in(self.learner, self.data).stops_early:
            target = Target(task, *hold_out(examples, task, _STOP_SHARE, self.context.rng("source")))
        data = replace(self.data, targets={**self.data.targets, MAIN: target})
        return self.learner.fit(data, staged(self.context, "learning the sources", reports=False))

    def fit(self, plan: Plan, train: Sequence[Example], context: Context) -> Fit:
        if plan.method == "prior":
            first_stage = FirstStage.of(self.source_fit(plan.sources).model, self.data.pool)
            second = self.learner.fit(self.data.with_train(first_stage.with_token_features(train)), context)
            return replace(second, model=Stacked(first_stage, second.model))
        if plan.method == "source_first":
            return self.learner.fit(self.data.with_train(train), context, self.source_fit(plan.sources))
        if plan.method == "mixing":
            train = [*list(train) * round(1 / (plan.weight or 1)), *self.examples(plan.sources)]
        return self.learner.fit(self.data.with_train(train), context)


def sample_of(source: Sequence[Example], task: Task, size: int) -> Sequence[Example]:
    """Draw whole examples until they reach `size`. Every seed and fold gets the same, so that caches serve them all."""
    order = seeded(0, "source").sample(source, len(source))
    return order[: bisect_left(list(accumulate(map(task.cost, order))), size) + 1]


def with_known_labels(example: Example, task: Task, known: set[str]) -> Iterator[Example]:
    """Yield what a source's example teaches about the `known` labels. If none are known, every label counts.

    A span of another type becomes ordinary words. A sentence is cut at each word with another tag. A text of another
    class is dropped, and a set of labels loses the others. Labels from an open set, such as spellings, all stay.
    """
    if not known or known.issuperset(task.label_counts([example])):
        yield example
    elif task.has_spans:
        spans = [span for span in spans_of(example.label) if span.type in known]
        yield replace(example, labels={MAIN: bio_tags(spans, len(example.input))})
    elif task.kind == "tagging":
        runs = groupby(zip(example.input, example.label, strict=True), lambda pair: pair[1] in known)
        for number, (is_known, run) in enumerate(runs):
            if is_known:
                words, tags = zip(*run, strict=True)
                yield Example(f"{example.id}.{number}", example.group, words, {MAIN: tags})
    elif task.kind == "multilabel":
        yield replace(example, labels={MAIN: tuple(name for name in example.label if name in known)})
    elif task.kind != "classification":
        yield example
