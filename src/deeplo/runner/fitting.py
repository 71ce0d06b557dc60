"""Fitting a learner to examples in memory. Runs, estimators and the labelling commands all train through `fit`."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from deeplo.core.errors import InputError
from deeplo.core.events import Event
from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.learner import Annotator, Context, Data, Fit, Learner, Refusal, Target
from deeplo.core.needs import VECTORS
from deeplo.core.sampling import without_copies_of
from deeplo.core.task import Task
from deeplo.core.vectors.table import Vectors
from deeplo.datasets.grouping import Grouping, grouping_among
from deeplo.datasets.splits import folds_of, most_folds, stopping_target
from deeplo.vectors.source import VectorSource


def fit(
    task: Task,
    learner: Learner,
    examples: Sequence[Example] | Target,
    resources: Mapping[str, Any] | None = None,
    *,
    pool: Sequence[Example] = (),
    vectors: VectorSource | Vectors | None = None,
    auxiliary: Mapping[str, Target] | None = None,
    annotator: Annotator | None = None,
    seed: int = 1,
    emit: Callable[[Event], None] = lambda event: None,
    start: Fit | None = None,
) -> Fit:
    """Train `learner` on labelled `examples`, or raise an `InputError` that says why it cannot work with them.

    Near-duplicates are grouped, and a learner that stops early gets a part of the examples to stop on. A caller that
    has checked the learner and split the examples itself gives a `Target` instead. `pool` is unlabelled text, and
    `vectors` is a table or the source that makes one. `emit` receives progress and warnings.
    """
    main = examples if isinstance(examples, Target) else Target(task, examples)
    data = Data({MAIN: main, **(auxiliary or {})}, pool, resources or {}, annotator=annotator)
    if not isinstance(examples, Target):
        offers = learner.check(task, data.have() if vectors is None else data.have() | {VECTORS})
        if isinstance(offers, Refusal):
            raise InputError(f"This model or strategy {offers.reason}.", key=offers.needs)
        grouped = _grouping(task, examples).apply
        main = stopping_target(task, grouped(examples), seed) if offers.stops_early else Target(task, grouped(examples))
        pool = [example.unlabelled() for example in grouped(pool)]
        data = replace(data, targets={**data.targets, MAIN: main}, pool=pool)
        vectors = vectors if offers.uses_vectors else None
    context = Context(seed, emit)
    table = vectors if vectors is None or isinstance(vectors, Vectors) else vectors.vectors(data, context)
    return learner.fit(replace(data, vectors=table), context, *([start] if start else []))


def out_of_fold(
    task: Task,
    learner: Learner,
    examples: Sequence[Example],
    resources: Mapping[str, Any] | None = None,
    *,
    folds: int = 5,
    share: float = 1,
    pool: Sequence[Example] = (),
    seed: int = 1,
    **settings: Any,
) -> list[Prediction]:
    """Predict each example, in order, with a model that saw neither it nor anything else of its group.

    A fold's texts are also taken out of the pool, and out of each resource that is a list of examples. There are fewer
    `folds` if there are fewer groups, and a fold's `classes` may lack a rare one. For a learning curve, each fold
    learns from only the first `share` of its examples. `settings` go to `fit`.
    """
    grouped = _grouping(task, examples).apply
    examples, predictions = grouped(examples), dict[int, Prediction]()
    for trial in folds_of(examples, task, max(2, min(folds, most_folds(examples))), seed):
        scored = trial.scored["dev"]
        others = {
            name: without_copies_of(scored, grouped(value)) if _holds_examples(value) else value
            for name, value in (resources or {}).items()
        }
        unscored = without_copies_of(scored, grouped(pool))
        labelled = trial.labelled[: math.ceil(share * len(trial.labelled))]
        model = fit(task, learner, labelled, others, pool=unscored, seed=seed, **settings).model
        predictions |= zip(map(id, scored), model.predict([each.unlabelled() for each in scored]), strict=True)
    return [predictions[id(example)] for example in examples]


def _grouping(task: Task, examples: Sequence[Example]) -> Grouping:
    """Words that differ by a letter are different words, so transduction has no near-duplicates."""
    return Grouping() if task.kind == "transduction" else grouping_among(examples, task)


def _holds_examples(resource: Any) -> bool:
    return isinstance(resource, Sequence) and all(isinstance(item, Example) for item in resource)
