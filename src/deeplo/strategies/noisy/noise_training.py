"""Training a network together with a model of its labels' noise."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import NDArray

from deeplo.core.events import Matrix
from deeplo.core.examples import MAIN, Example
from deeplo.core.learner import Context, Data, Fit, Learner, Target
from deeplo.core.model import Model
from deeplo.core.needs import NOISY
from deeplo.models.nn.learner import NETWORKS, NetworkLearner
from deeplo.training.alternation import Alternation, Turn
from deeplo.training.settings import Schedule

if TYPE_CHECKING:
    from deeplo.models.nn.labeller import Labeller
    from deeplo.models.nn.stored import StoredNetwork
    from deeplo.strategies.noisy.noise_models import NoiseModel
    from deeplo.training.objectives import Objective

_IDENTITY_LEAK = 0.05
_PRIOR_COUNT = 1.0


@dataclass(frozen=True)
class NoiseSetup:
    """Trains the model's network together with a noise model, which `on_top` builds around it.

    The vocabularies cover the examples of `turns`, and those in `both`, which have a clean and a noisy label.
    """

    on_top: Callable[[Labeller], NoiseModel]
    turns: Mapping[str, Turn]
    both: Sequence[Example] = ()

    def fit(self, model: Learner, data: Data, context: Context, start: Fit | None) -> Fit:
        assert isinstance(model, NetworkLearner)
        # A model may scale its schedule to its training set, so that set holds only what every epoch reads in full.
        regular = [example for turn in self.turns.values() if turn.size is None for example in turn.examples]
        targets = {MAIN: replace(data.main, train=regular), NOISY: Target(data.main.task, ())}
        return replace(model, setup=self).fit(replace(data, targets=targets), context, start)

    def networks(self, build: Callable[[Data, str], StoredNetwork], data: Data) -> dict[str, StoredNetwork]:
        every = [example for turn in self.turns.values() for example in turn.examples]
        every += [replace(example, labels={MAIN: example.labels[NOISY]}) for example in self.both]
        base = cast("Labeller", build(replace(data, targets={MAIN: replace(data.main, train=every)}), MAIN))
        return {MAIN: base, NOISY: self.on_top(base)}

    def objective(self, data: Data, schedule: Schedule) -> Objective:
        return Alternation(data.main.task, self.turns, schedule.batch_size)


def alternating(data: Data, noisy: Sequence[Example], factor: float) -> dict[str, Turn]:
    """Plan one clean pass, and then a noisy and a clean pass in each epoch, so validation follows a clean one."""
    size = max(round(factor * sum(map(data.main.task.cost, data.main.train))), 1)
    return {"noisy": Turn(NOISY, noisy, size, first_epoch=1), "clean": Turn(MAIN, data.main.train)}


def fit_with_noise_layer(
    model: Learner, turns: Mapping[str, Turn], both: Sequence[Example], data: Data, context: Context, start: Fit | None
) -> Fit:
    """Fit with a noise layer, initialised from the confusion matrix of `both`, or without those to the identity."""
    from deeplo.strategies.noisy.noise_models import NoiseLayer

    def layer(base: Labeller) -> NoiseLayer:
        matrix = (1 - _IDENTITY_LEAK) * np.eye(len(base.labels)) + _IDENTITY_LEAK / len(base.labels)
        if both:
            noisy = [number for example in turns["noisy"].examples for number in base.numbers_of(example.label)]
            matrix = smoothed(confusion(base, both), np.bincount(noisy, minlength=len(base.labels)) / len(noisy))
        context.emit(_shown("Noise matrix at the start", base, matrix))
        return NoiseLayer(base, matrix)

    fit = NoiseSetup(layer, turns, both).fit(model, data, context, start)
    learnt = fit.artifacts[NETWORKS][NOISY]
    context.emit(_shown("Learnt noise matrix", learnt.base, learnt.matrix.numpy()))
    return fit


def as_if_clean(model: Model, noisy: Sequence[Example]) -> list[Example]:
    """Give each noisy example a second label: the model's prediction, in place of a clean one."""
    predictions = model.predict([example.unlabelled() for example in noisy])
    pairs = zip(noisy, predictions, strict=True)
    return [replace(example, labels={MAIN: prediction.label, NOISY: example.label}) for example, prediction in pairs]


def confusion(base: Labeller, both: Sequence[Example]) -> NDArray[np.float64]:
    """Return n_ij [K, K], the number of times that clean class i has the noisy label j."""
    counts = np.zeros((len(base.labels), len(base.labels)))
    for example in both:
        np.add.at(counts, (base.numbers_of(example.label), base.numbers_of(example.labels[NOISY])), 1)
    return counts


def smoothed(counts: NDArray[np.float64], noisy_shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """θ_ij = (n_ij + π_ij) / (n_i + 1), where equation 4 of the paper divides by n_1 and takes the logarithm of 0.

    The prior π_i weighs as much as one example. Half of it keeps class i, if any noisy label has that class. The other
    half follows the distribution of the noisy labels.
    """
    prior = np.diag(noisy_shares > 0) + noisy_shares + 1e-4
    counts = counts + _PRIOR_COUNT * prior / prior.sum(1, keepdims=True)
    return counts / counts.sum(1, keepdims=True)


def _shown(name: str, base: Labeller, matrix: NDArray[np.floating]) -> Matrix:
    return Matrix(name, [f"clean {label}" for label in base.labels], list(base.labels), matrix.tolist())
