"""Synchronous language models: word vectors for two domains or languages in one space (Gouws et al. 2012)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from deeplo.core.errors import require_at_least
from deeplo.core.examples import MAIN
from deeplo.core.learner import Context, Data, Fit, Learner, Offers, Refusal
from deeplo.core.needs import AUXILIARY, DICTIONARY, TEST_DICTIONARY, auxiliary_tasks
from deeplo.core.task import Task
from deeplo.models.language.log_bilinear import LogBilinear
from deeplo.models.nn.learner import NETWORKS
from deeplo.strategies.vectors.correspondence import Correspondence
from deeplo.training.settings import Schedule

if TYPE_CHECKING:
    from deeplo.models.nn.stored import StoredNetwork
    from deeplo.training.objectives import Objective


@dataclass(frozen=True, kw_only=True)
class Synchronous:
    """Trains a log-bilinear model on the main text and one on the auxiliary text, and keeps the first as the model.

    Pivots are the pairs of the dictionary, or else the words that both texts have; at most the `pivots` commonest.
    Their `link` is a shared vector, or a distance weighted by `alpha`, or a rotation after training apart, which is
    the usual baseline. `beta` weighs the distance between the models' functions. See `SynchronousLikelihood`.
    """

    model: Learner
    link: Literal["tied", "soft", "procrustes"] = "tied"
    pivots: int | None = None
    alpha: float = 1.0
    beta: float = 0.1
    curriculum: bool = False

    def __post_init__(self) -> None:
        require_at_least(0, alpha=self.alpha, beta=self.beta)
        require_at_least(1, pivots=self.pivots)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        offers = self.model.check(task, have)
        if isinstance(offers, Refusal):
            return offers
        if not isinstance(self.model, LogBilinear):
            return Refusal("needs model=log_bilinear")
        others = list(auxiliary_tasks(have).values())
        if not others:
            return Refusal("needs a second text, as dataset.auxiliary", needs=AUXILIARY)
        if others not in ([""], [task.name]):
            return Refusal(f"needs one auxiliary target, with task={task.name}")
        uses = (*offers.uses_resources, *(name for name in (DICTIONARY, TEST_DICTIONARY) if name in have))
        return replace(offers, continues=False, uses_auxiliary=True, uses_resources=uses)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        assert isinstance(self.model, LogBilinear)
        # Only the main text picks the epoch, since the two tables must come from the same one.
        others = {name: replace(target, stop=()) for name, target in data.targets.items() if name != MAIN}
        data = replace(data, targets={MAIN: data.main} | others)
        words = Correspondence(data, self.pivots, self.link == "procrustes", context)
        fit = replace(self.model, setup=_SynchronousSetup(self, words)).fit(data, context)
        return Fit(fit.model, artifacts=words.conclude(fit.artifacts[NETWORKS]))


@dataclass(frozen=True)
class _SynchronousSetup:
    settings: Synchronous
    words: Correspondence

    def networks(self, build: Callable[[Data, str], StoredNetwork], data: Data) -> dict[str, StoredNetwork]:
        """Build a network for each text, each with its own vocabulary."""
        return {name: build(replace(data, targets={MAIN: target}), MAIN) for name, target in data.targets.items()}

    def objective(self, data: Data, schedule: Schedule) -> Objective:
        import torch

        from deeplo.strategies.vectors.synchronous_objective import SynchronousLikelihood

        link = self.settings.link
        return SynchronousLikelihood(
            texts={name: target.train for name, target in data.targets.items()},
            pivots=torch.from_numpy(self.words.pivots),
            tied=link == "tied",
            alpha=self.settings.alpha if link == "soft" else 0,
            beta=0 if link == "procrustes" else self.settings.beta,
            curriculum=self.settings.curriculum,
            batch_size=schedule.batch_size,
            watch=self.words.watch,
        )
