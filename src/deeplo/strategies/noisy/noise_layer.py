"""A noise layer between a network and its noisy labels."""

from dataclasses import dataclass
from typing import Literal

from deeplo.core.errors import Notice, require_at_least, require_positive
from deeplo.core.learner import Context, Data, Fit, Learner, Offers, Refusal
from deeplo.core.needs import GAZETTEER, NOISY
from deeplo.core.task import Task
from deeplo.strategies.noisy.noise_training import NoiseSetup, alternating, as_if_clean, fit_with_noise_layer
from deeplo.strategies.noisy.noisy_data import check_softmax_network, noisy_data
from deeplo.training.alternation import Turn


@dataclass(frozen=True, kw_only=True)
class NoiseLayerTraining:
    """Clean epochs alternate with noisy ones, each a fresh sample `noisy_factor` times as large as the clean data.

    This is section 3 of Hedderich and Klakow 2018. The `matrix` starts as the confusion matrix of clean and noisy
    labels, or as the identity. With "none" there is no noise layer, and noisy labels are treated as correct.
    """

    model: Learner
    matrix: Literal["confusion", "identity", "none"] = "confusion"
    noisy_factor: float = 1.0
    noisy_size: int | None = None

    def __post_init__(self) -> None:
        require_positive(noisy_factor=self.noisy_factor)
        require_at_least(1, noisy_size=self.noisy_size)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return check_softmax_network(self.model, task, have)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        from deeplo.strategies.noisy.noise_models import NoiseModel

        noisy = noisy_data(data, context, self.noisy_size, self.model)
        turns = alternating(data, noisy.only, self.noisy_factor)
        if self.matrix == "none":
            return NoiseSetup(NoiseModel, turns).fit(self.model, data, context, start)
        both = noisy.both if self.matrix == "confusion" else ()
        if self.matrix == "confusion" and 2 * len(both) < len(data.main.train) and GAZETTEER not in data.resources:
            message = "Most clean examples have no noisy label, so the noise is estimated with a clean-only model."
            context.emit(Notice(f"{message} For a better start, add them to dataset.noisy with their noisy labels."))
            both = as_if_clean(self.model.fit(data, context).model, noisy.only)
        return fit_with_noise_layer(self.model, turns, both, data, context, start)


@dataclass(frozen=True, kw_only=True)
class NoiseAdaptation:
    """Learns from the noisy labels alone (Goldberger and Ben-Reuven 2017).

    A first fit treats them as correct. Its predictions then replace clean labels in initialising the noise layer, and
    training continues with that layer.
    """

    model: Learner
    noisy_size: int | None = None

    def __post_init__(self) -> None:
        require_at_least(1, noisy_size=self.noisy_size)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        return check_softmax_network(self.model, task, have)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        noisy = noisy_data(data, context, self.noisy_size, self.model).only
        first = self.model.fit(data.with_train(noisy), context, start)
        both = as_if_clean(first.model, noisy)
        return fit_with_noise_layer(self.model, {"noisy": Turn(NOISY, noisy)}, both, data, context, first)
