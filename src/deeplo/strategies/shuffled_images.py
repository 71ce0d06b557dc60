"""A control for models that read pictures."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from deeplo.core.examples import MAIN, Example
from deeplo.core.images import IMAGE, image_of
from deeplo.core.learner import Context, Data, Fit, Learner, Offers, Refusal
from deeplo.core.task import Task


@dataclass(frozen=True)
class ShuffledImages:
    """Fits `inner` with shuffled pictures, so that it has the same parameters but no information from them.

    The stopping examples' pictures are shuffled too, or early stopping could exploit them.
    """

    inner: Learner

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        offers = self.inner.check(task, have)
        if isinstance(offers, Refusal):
            return offers
        return replace(offers, is_trivial=True) if offers.uses_images else Refusal("needs a model that reads pictures")

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        main, rng = data.main, context.rng("pictures")
        target = replace(main, train=_shuffled(main.train, rng), stop=_shuffled(main.stop, rng))
        return self.inner.fit(replace(data, targets={**data.targets, MAIN: target}), context, start)


def _shuffled(examples: Sequence[Example], rng: random.Random) -> list[Example]:
    images = [image for image in map(image_of, examples) if image]
    rng.shuffle(images)
    return [
        replace(example, features={**example.features, IMAGE: images.pop()}) if image_of(example) else example
        for example in examples
    ]
