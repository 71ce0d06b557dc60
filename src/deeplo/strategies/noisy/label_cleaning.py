"""A network that learns to correct noisy labels."""

from dataclasses import dataclass

from deeplo.core.errors import require, require_at_least, require_positive
from deeplo.core.learner import Context, Data, Fit, Learner, Offers, Refusal
from deeplo.core.needs import NOISY
from deeplo.core.task import Task
from deeplo.strategies.noisy.noise_training import NoiseSetup, alternating
from deeplo.strategies.noisy.noisy_data import check_softmax_network, noisy_data
from deeplo.training.alternation import Turn


@dataclass(frozen=True, kw_only=True)
class LabelCleaning:
    """In each epoch a `LabelCleaner` learns from the clean examples, and the model from cleaned and clean ones.

    Veit et al. 2017, as Hedderich and Klakow 2018 adapt it in their section 5.
    """

    model: Learner
    projection_size: int = 30
    noisy_factor: float = 1.0
    noisy_size: int | None = None

    def __post_init__(self) -> None:
        require_positive(noisy_factor=self.noisy_factor)
        require_at_least(1, projection_size=self.projection_size, noisy_size=self.noisy_size)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return check_softmax_network(self.model, task, have)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        from deeplo.strategies.noisy.noise_models import LabelCleaner

        noisy = noisy_data(data, context, self.noisy_size, self.model)
        require(
            noisy.both,
            "Label cleaning learns from examples with both labels, and there are none. "
            "Add the clean examples to dataset.noisy with their noisy labels, or use strategy=noise_layer.",
        )
        turns = {"cleaning": Turn(NOISY, noisy.both, first_epoch=1)} | alternating(data, noisy.only, self.noisy_factor)
        setup = NoiseSetup(lambda base: LabelCleaner(base, self.projection_size), turns, noisy.both)
        return setup.fit(self.model, data, context, start)
