"""Main/Eval (Liu et al. 2018): a second model, which may see feedback, decides which labels of the pool to trust."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from deeplo.core.errors import require
from deeplo.core.learner import Context, Data, Offers, Refusal, wrong_kind
from deeplo.core.task import Task
from deeplo.strategies.semi_supervised.pseudo_labelling import PseudoLabelling, Teacher


@dataclass(frozen=True, kw_only=True)
class MainEval(PseudoLabelling):
    """The paper's Algorithm 1, with `inner` as Main. `variant` selects `CrossFitted` or `AsPrinted` for Eval."""

    libraries: ClassVar[tuple[str, ...]] = ("xgboost", "scipy.sparse")

    error_rate: float = 0.05
    variant: Literal["cross_fitted", "paper"] = "cross_fitted"

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            0 < self.error_rate < 1, f"error_rate must be above 0 and below 1, not {self.error_rate}.", key="error_rate"
        )

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        offers = wrong_kind(task, "classification") or super().check(task, have)
        if isinstance(offers, Refusal):
            return offers
        if not offers.probabilities:
            return Refusal("needs a model that gives each class a probability")
        return replace(offers, uses_feedback=True)

    def teacher(self, data: Data, context: Context) -> Teacher:
        from deeplo.strategies.semi_supervised.eval_teachers import AsPrinted, CrossFitted

        return (AsPrinted if self.variant == "paper" else CrossFitted)(self.inner, self.error_rate, data, context)
