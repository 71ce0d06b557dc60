"""Training on noisy labels as if they were correct."""

from dataclasses import dataclass

from deeplo.core.errors import require_at_least
from deeplo.core.learner import Context, Data, Fit, Learner, Offers, Refusal
from deeplo.core.task import Task
from deeplo.strategies.noisy.noisy_data import check_noisy, noisy_data


@dataclass(frozen=True, kw_only=True)
class Mixing:
    """Fits `inner` on the clean and the noisy examples together; with `clean` false, on the noisy ones alone."""

    inner: Learner
    clean: bool = True
    noisy_size: int | None = None

    def __post_init__(self) -> None:
        require_at_least(1, noisy_size=self.noisy_size)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return check_noisy(self.inner, task, have)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        noisy = noisy_data(data, context, self.noisy_size, self.inner).only
        return self.inner.fit(data.with_train([*data.main.train, *noisy] if self.clean else noisy), context, start)
