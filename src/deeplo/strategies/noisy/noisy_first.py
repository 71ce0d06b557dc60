"""Learning from the noisy labels, and then from the clean ones."""

from dataclasses import dataclass, replace

from deeplo.core.errors import require_at_least
from deeplo.core.learner import Context, Data, Fit, Learner, Offers, Refusal
from deeplo.core.needs import VECTORS
from deeplo.core.task import Task
from deeplo.models.tagging.stacked import FirstStage, Stacked
from deeplo.strategies.inner import offers_in
from deeplo.strategies.noisy.noisy_data import check_noisy, noisy_data


@dataclass(frozen=True, kw_only=True)
class NoisyFirst:
    """Trains on noisy labels and then on clean ones, in the way that suits `inner`.

    A network with hidden layers is fine-tuned on the clean labels; a linear one would forget its weights. A model that
    accepts token features is stacked, with the noisy model's tags as features. Any other is fitted once, with the clean
    examples repeated until they weigh as much as the noisy ones.
    """

    inner: Learner
    noisy_size: int | None = None

    def __post_init__(self) -> None:
        require_at_least(1, noisy_size=self.noisy_size)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        if isinstance(offers := check_noisy(self.inner, task, have), Refusal):
            return offers
        return replace(offers, continues=_remembers(offers), reads_token_features=False)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        offers, clean = offers_in(self.inner, data), data.main.train
        noisy = noisy_data(data, context, self.noisy_size, self.inner).only
        if _remembers(offers):
            return self.inner.fit(data, context, self.inner.fit(data.with_train(noisy), context, start))
        if offers.reads_token_features:
            # With so many labels, vectors double the first model's time and add nothing.
            can_do_without = isinstance(self.inner.check(data.main.task, data.have() - {VECTORS}), Offers)
            vectors = None if can_do_without else data.vectors
            first = self.inner.fit(replace(data.with_train(noisy), vectors=vectors), context).model
            first_stage = FirstStage.of(first, noisy)
            second = self.inner.fit(data.with_train(first_stage.with_token_features(clean)), context)
            return replace(second, model=Stacked(first_stage, second.model))
        repeats = max(len(noisy) // len(clean), 1)
        return self.inner.fit(data.with_train([*list(clean) * repeats, *noisy]), context)


def _remembers(offers: Offers) -> bool:
    return offers.continues and bool(offers.parts)
