"""Supervised training."""

from dataclasses import dataclass, replace

from deeplo.core.learner import Context, Data, Fit, Learner, Offers, Refusal
from deeplo.core.needs import BORROWING, PARALLEL, RELATED
from deeplo.core.task import Task


@dataclass(frozen=True)
class Supervised:
    """Fits the model on the labelled examples, including any from another domain. Other strategies wrap this one.

    The model sees related data only inside `strategy=transfer`.
    """

    model: Learner

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return self.model.check(task, have if BORROWING in have else have - {RELATED})

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        if PARALLEL in data.resources:
            data = data.with_train([*data.main.train, *data.resources[PARALLEL]])
        if BORROWING not in data.resources:
            data = replace(data, resources={name: each for name, each in data.resources.items() if name != RELATED})
        return self.model.fit(data, context, start)
