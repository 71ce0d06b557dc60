"""Supervised training."""

from dataclasses import dataclass

from deeplo.core.learner import Context, Data, Fit, Learner, Offers, Refusal
from deeplo.core.needs import PARALLEL
from deeplo.core.task import Task


@dataclass(frozen=True)
class Supervised:
    """Fits the model on the labelled examples, including any from another domain. Other strategies wrap this one."""

    model: Learner

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return self.model.check(task, have)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        if PARALLEL in data.resources:
            data = data.with_train([*data.main.train, *data.resources[PARALLEL]])
        return self.model.fit(data, context, start)
