"""A control for models that read pictures."""

from dataclasses import dataclass, replace

from deeplo.data.learner import Context, Data, Fit, Learner, Offers, Refusal
from deeplo.data.parallel import IMAGE, image_of
from deeplo.data.task import Task


@dataclass(frozen=True)
class ShuffledImages:
    """Fits `inner` with the training pictures dealt out at random. It keeps their weights and loses their meaning."""

    inner: Learner

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        offers = self.inner.check(task, have)
        if isinstance(offers, Refusal):
            return offers
        return replace(offers, is_trivial=True) if offers.uses_images else Refusal("needs a model that reads pictures")

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        images = [image for image in map(image_of, data.main.train) if image]
        context.rng("pictures").shuffle(images)
        train = (
            replace(example, features={**example.features, IMAGE: images.pop()}) if image_of(example) else example
            for example in data.main.train
        )
        return self.inner.fit(data.with_train(train), context, start)
